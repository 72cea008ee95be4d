package yq

import (
	"errors"
	"fmt"
	"io"

	"github.com/vbash-dev/vbash/commands/internal/jqeval"
	"github.com/vbash-dev/vbash/commands/yq/internal/yamldoc"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

// jqRun is a run of a filter in jq's language, which sees each document as JSON.
type jqRun struct {
	*session
	in      *input
	out     *printer
	runner  *jqeval.Runner
	edits   bool              // the outputs are the input, changed
	current *yamldoc.Document // nil with -n or --slurp
	value   ordjson.Value     // of the current document
}

// runJq runs the expression in jq's language.
func (s *session) runJq() (compiled bool, _ error) {
	if s.together {
		return false, refusal{errors.New("eval-all takes no filter in jq's language; see also --slurp")}
	}
	if s.splitName != "" && !s.takeSplitAsSlurp() {
		return false, refusal{errors.New("-s takes the expression that names the files; see also --slurp")}
	}
	meter := budget.NewMeter(s.Ctx)
	defer meter.Release()
	r := &jqRun{session: s}
	host := &jqeval.Host{
		Meter: meter, System: s.System, Inputs: r, Globals: s.globals,
		Stderr: func(text string) { s.Eprintf("%s", text) },
	}
	program, err := jqeval.Compile(host, s.expression)
	if err != nil {
		return false, refusal{fmt.Errorf("as a filter of jq: %w", err)}
	}
	r.runner, r.edits = program.Start(host, r.emit), program.Edits() || s.inPlace
	return true, s.process(true, r.run)
}

func (r *jqRun) run(in *input, out *printer) error {
	r.in, r.out = in, out
	switch {
	case r.nullInput:
		return r.apply(ordjson.Null())
	case r.slurp:
		all, err := r.Next()
		if err != nil {
			return err
		}
		return r.apply(all)
	}
	return in.each(func(doc *yamldoc.Document) error {
		r.current, r.value = doc, r.converter().Value(doc.Root)
		return r.apply(r.value)
	})
}

func (r *jqRun) converter() *yamldoc.Converter {
	return &yamldoc.Converter{Meter: r.work, Cautious: true}
}

func (r *jqRun) apply(v ordjson.Value) error {
	err := r.runner.Run(v)
	if halt, ok := errors.AsType[*jqeval.Halt](err); ok {
		r.Eprintf("%s", halt.Text(r.Meter))
		r.Exit(halt.Status)
	}
	if _, raised := errors.AsType[*jqeval.Error](err); raised {
		return refusal{fmt.Errorf("in jq's filter%s", jqeval.Explain(r.Meter, err))}
	}
	return err
}

func (r *jqRun) emit(v ordjson.Value) error {
	mark := r.work.Held()
	defer r.work.FreeTo(mark)
	var n *yamldoc.Node
	r.out.keepsText = r.current != nil && r.edits && (r.inPlace || !r.current.Bracketed() && !isScalar(v))
	if r.out.keepsText {
		n = r.converter().Reconcile(r.current.Root, r.value, v)
		n.MendAliases(r.work)
	} else {
		n = r.converter().Node(v)
	}
	n.Doc, n.Parent = r.current, nil
	if r.current != nil && !r.edits {
		n.Parent = r.current.Root // it is a part of the document, or something new
	}
	return r.out.result(n)
}

// Next serves jq's input and inputs.
func (r *jqRun) Next() (ordjson.Value, error) {
	if !r.slurp {
		doc, err := r.in.next()
		if err != nil {
			return ordjson.Null(), err
		}
		return r.converter().Value(doc.Root), nil
	}
	if len(r.in.waiting) == 0 {
		return ordjson.Null(), io.EOF
	}
	roots, err := r.in.all()
	return r.converter().Value(yamldoc.New(r.work, yamldoc.Sequence, "").Add(roots...)), err
}

// Position serves jq's input_filename.
func (r *jqRun) Position() (name ordjson.Value, line int) {
	if r.in.source == nil {
		return ordjson.Null(), 0
	}
	return ordjson.String(ordjson.Repair(r.work, r.in.source.name)), 0
}
