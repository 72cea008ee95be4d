package awk

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/vbash-dev/vbash/commands/internal/opts"
	"github.com/vbash-dev/vbash/commands/internal/tool"
	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/internal/cache"
	"github.com/vbash-dev/vbash/vfs"
)

// build parses and compiles the sources that feed gives to a parser. The program
// can run only if there are no errors.
func build(meter *budget.Meter, d dialect, feed func(*parser)) (prog *program, faults []diagnostic) {
	prog = &program{dialect: d, slots: map[string]int{}, builtins: builtins}
	p := &parser{meter: meter, prog: prog}
	defer func() {
		if r := recover(); r == (syntaxError{}) {
			faults = p.errors
		} else if r != nil {
			panic(r)
		}
	}()
	feed(p)
	c := &compiler{meter: meter, prog: prog, errors: p.errors}
	for s, rules := range p.rules {
		prog.sections[s] = c.block(&node{op: opBlock, args: rules})
	}
	c.inFunction = true
	for _, f := range p.functions {
		c.deepest = 0
		f.body = c.block(f.tree)
		f.tree, f.stack = nil, (c.deepest+2)*levelStack
	}
	prog.warnings = append(prog.warnings, c.warnings...)
	return prog, c.errors
}

// loader reads a program's files.
type loader struct {
	*tool.Call
	included map[string]bool
}

// find reads a source file, which is looked for along AWKPATH, and then with .awk added.
func (l *loader) find(name string) (src source, path string, err error) {
	if name == "" {
		return source{}, "", errors.New("empty filename")
	}
	dirs := []string{"."}
	if !strings.Contains(name, "/") && name != "-" {
		dirs = strings.Split(cmp.Or(l.Getenv("AWKPATH"), ".:/usr/share/awk"), ":")
	}
	var first error
	for _, file := range []string{name, name + ".awk"} {
		for _, dir := range dirs {
			path = file
			if dir != "." && dir != "" {
				path = dir + "/" + file
			}
			data, err := l.ReadFile(path)
			if err == nil {
				return source{name: name, text: string(data)}, strings.TrimPrefix(path, "./"), nil
			}
			first = cmp.Or(first, err)
		}
	}
	return source{}, "", fmt.Errorf("cannot open source file `%s' for reading: %s", name, vfs.Reason(first))
}

func (l *loader) include(name string) (source, error) {
	src, path, err := l.find(name)
	if err != nil || l.included[path] {
		return source{}, err
	}
	if l.included == nil {
		l.included = map[string]bool{}
	}
	l.included[path] = true
	return src, nil
}

// feed gives the parser each source that the options name.
func (l *loader) feed(p *parser, sources []opts.Flag) {
	p.include = l.include
	for _, flag := range sources {
		var err error
		switch src := (source{text: flag.Value}); flag.Name {
		case "e":
			p.parseSource(src)
		case "i":
			err = p.parseIncluded(flag.Value)
		case "l":
			err = p.prog.load(flag.Value)
		default:
			if src, _, err = l.find(flag.Value); err == nil {
				p.parseSource(src)
			}
		}
		if err != nil {
			l.Fatalf(2, "fatal: %s", err)
		}
	}
}

// loadProgram returns the compiled program, or reports its faults and ends the command.
func loadProgram(c *tool.Call, d dialect, sources []opts.Flag) *program {
	name, cacheable := cacheKey{d, sources[0].Value}, len(sources) == 1 && sources[0].Name == "e"
	if cacheable {
		if prog := programs.Get(name); prog != nil {
			c.Meter.Alloc(prog.size)
			return prog
		}
	}
	// The text may be a slice of a large script, which the cache must not keep alive.
	name.text = strings.Clone(name.text)
	sources[0].Value = name.text
	l := &loader{Call: c}
	// A run is charged the same whether or not another has compiled its program before.
	compiling := budget.NewMeter(c.Ctx)
	defer compiling.Release()
	prog, faults := build(compiling, d, func(p *parser) { l.feed(p, sources) })
	if len(faults) > 0 {
		warnOfEscapes(c)
		for _, fault := range append(prog.warnings, faults...) {
			c.Errorf("%s%s", prog.where(fault.at), fault.text)
		}
		if strings.HasPrefix(faults[len(faults)-1].text, "fatal: ") {
			c.Exit(2)
		}
		c.Exit(1)
	}
	if cacheable && !prog.readFiles && prog.size <= cachedSize {
		programs.Put(name, prog, prog.size+1024)
	}
	compiling.Release()
	c.Meter.Alloc(prog.size)
	return prog
}

type cacheKey struct {
	dialect
	text string
}

// cachedSize bounds one program of the cache.
const cachedSize = 512 << 10

// programs holds the programs that were given as arguments.
var programs = cache.Cache[cacheKey, program]{Entries: 4096, Bytes: 4 << 20}
