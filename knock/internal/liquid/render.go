package liquid

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/osteele/liquid/render"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
	"github.com/vbash-dev/vbash/knock/internal/jsonx"
)

// The limits of one Engine.
const (
	maxSteps   = 1_000_000
	maxBytes   = 64 << 20 // read by filters, or written
	maxTime    = 10 * time.Second
	maxNesting = 5 // of partials, as at Knock
)

// Engine renders templates for one request, which all share its limits.
type Engine struct {
	ctx          context.Context
	deadline     time.Time
	steps, bytes int
	parsed       map[string]*Template
}

// NewEngine returns an engine that stops when ctx ends.
func NewEngine(ctx context.Context) *Engine {
	return &Engine{ctx: ctx, deadline: time.Now().Add(maxTime), parsed: map[string]*Template{}}
}

// spend counts one step that handles some bytes.
func (e *Engine) spend(bytes int) error {
	e.steps++
	e.bytes += min(bytes, maxBytes+1)
	switch {
	case e.steps > maxSteps:
		return fmt.Errorf("rendering takes more than %d steps", maxSteps)
	case e.bytes > maxBytes:
		return fmt.Errorf("rendering handles more than %d MiB", maxBytes>>20)
	case time.Now().After(e.deadline):
		return fmt.Errorf("rendering takes more than %s", maxTime)
	}
	return context.Cause(e.ctx)
}

func (e *Engine) write(w io.Writer, text string) error {
	if err := e.spend(len(text)); err != nil {
		return err
	}
	_, err := io.WriteString(w, text)
	return err
}

// Host is what a template can reach beyond its variables.
type Host interface {
	Partial(key string) (source string, found bool)
	// Translation returns a text, an object of plural forms, or null.
	Translation(key string) jsonx.Value
	// Load serves the filters user, tenant, object and subscriptions.
	Load(filter, id, collection string) jsonx.Value
}

// Scope is the variables that the templates of one message share.
type Scope struct {
	*Engine
	host     Host
	now      time.Time
	globals  map[string]any
	config   render.Config
	counters map[string]int
	nesting  int
}

// scopeKey is the variable under which a tag finds its Scope. No template can spell it.
const scopeKey = " scope"

func scopeOf(ctx render.Context) *Scope { return ctx.Get(scopeKey).(*Scope) }

// NewScope makes a scope whose variables are the members of globals.
func (e *Engine) NewScope(host Host, now time.Time, globals jsonx.Value) *Scope {
	s := &Scope{Engine: e, host: host, now: now, globals: variables(globals), config: grammar()}
	e.bytes += size(s.globals)
	s.globals[scopeKey] = s
	s.addFilters()
	return s
}

// Render renders a template, which also sees the members of locals.
func (s *Scope) Render(source string, locals jsonx.Value) (string, error) {
	var out strings.Builder
	s.counters = map[string]int{}
	err := s.render(&out, source, variables(locals))
	return out.String(), err
}

// nested renders a partial or a translation, which sees the globals and its arguments.
func (s *Scope) nested(w io.Writer, source string, arguments map[string]any) error {
	if s.nesting == maxNesting {
		return fmt.Errorf("partials nest more than %d deep", maxNesting)
	}
	s.nesting++
	defer func() { s.nesting-- }()
	return s.render(w, source, arguments)
}

func (s *Scope) render(w io.Writer, source string, locals map[string]any) (err error) {
	if err := s.spend(len(s.globals) + len(locals)); err != nil {
		return err
	}
	t := s.parsed[source]
	if t == nil {
		var fault *jsonx.SyntaxError
		t, fault = Parse(source)
		if fault != nil {
			return fault
		}
		s.parsed[source] = t
	}
	bindings := maps.Clone(s.globals)
	maps.Copy(bindings, locals)
	bindings[scopeKey] = s
	defer func() {
		if recover() != nil { // the library panics at some values, such as a negative length
			err = errors.New("a filter or a tag was given a value that it cannot take")
		}
	}()
	if fault := render.Render(t.root, w, bindings, s.config); fault != nil {
		return t.blame(fault)
	}
	return nil
}

func variables(object jsonx.Value) map[string]any {
	converted := make(map[string]any, len(object.Members()))
	for _, m := range object.Members() {
		converted[m.Key] = native(m.Value)
	}
	return converted
}

// native converts JSON for the library. It must never get a struct, since a template could call its methods.
func native(v jsonx.Value) any {
	switch v.Kind() {
	case ordjson.KindObject:
		return variables(v)
	case ordjson.KindArray:
		return jsonx.Map(v.Items(), native)
	case ordjson.KindString:
		return v.Str()
	case ordjson.KindNumber:
		if n := v.Float(); n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			return int(n)
		}
		return v.Float()
	case ordjson.KindTrue, ordjson.KindFalse:
		return v.Truthy()
	}
	return nil
}

// text returns a value as an output shows it.
func text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		return strings.Join(jsonx.Map(value, text), "")
	case map[string]any:
		return toJSON(value)
	}
	return fmt.Sprint(value)
}

// size estimates the bytes that a value takes when it is written out.
func size(value any) int {
	total := 16
	switch value := value.(type) {
	case string:
		total += len(value)
	case []string:
		for _, item := range value {
			total += 16 + len(item)
		}
	case []any:
		for _, item := range value {
			total += size(item)
		}
	case map[string]any:
		for key, item := range value {
			total += len(key) + size(item)
		}
	}
	return total
}
