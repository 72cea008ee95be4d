package jqeval

import (
	"errors"
	"io"
	"strings"

	"github.com/vbash-dev/vbash/internal/text/ordjson"
)

func (t table) addHost() {
	t.value0("env", environment)
	t.value0("input", func(m *machine, _ Value) (Value, error) {
		v, err := m.input()
		if err == errEmpty {
			err = m.fail("break")
		}
		return v, err
	})
	t.filter0("inputs", code{many: func(e *env, in item, out yield) error {
		for turn := e.m.open(); ; e.m.close(turn) {
			v, err := e.m.input()
			if err != nil {
				return unlessEmpty(err)
			}
			if err := out(in.with(v)); err != nil {
				return err
			}
		}
	}})
	t.value0("input_filename", func(m *machine, _ Value) (Value, error) {
		name, _ := m.host.Inputs.Position()
		return name, nil
	})
	t.value0("input_line_number", func(m *machine, _ Value) (Value, error) {
		_, line := m.host.Inputs.Position()
		return ordjson.Int(line), nil
	})
	t.value0("debug", debug)
	t.filter1("debug", func(messages code) code {
		return compute(func(e *env, in Value) (Value, error) {
			return in, messages.each(e, item{v: in}, func(message item) error {
				_, err := debug(e.m, message.v)
				return err
			})
		})
	})
	t.value0("stderr", func(m *machine, v Value) (Value, error) {
		m.host.Stderr(m.text(v))
		return v, nil
	})
	t.value0("halt", func(*machine, Value) (Value, error) { return null, &Halt{} })
	t.value0("halt_error", func(_ *machine, v Value) (Value, error) { return null, &Halt{5, v} })
	t.value1("halt_error", func(m *machine, v, status Value) (Value, error) {
		if !isNumber(status) {
			return null, m.typeError(v, "halt_error/1: number required")
		}
		return null, &Halt{int(max(clampInt(status.Float()), 0) & 0xFF), v}
	})
	t.filter0("have_decnum", constant(ordjson.Bool(true)))
	t.filter0("have_literal_numbers", constant(ordjson.Bool(true)))
	t.addModules()
}

func (m *machine) input() (Value, error) {
	m.meter.Step()
	v, err := m.host.Inputs.Next()
	switch {
	case err == nil:
		return v, nil
	case errors.Is(err, io.EOF):
		return null, errEmpty
	}
	return null, m.fail("%s", err)
}

func debug(m *machine, v Value) (Value, error) {
	m.host.Stderr(m.text(m.tuple(ordjson.String("DEBUG:"), v)) + "\n")
	return v, nil
}

func environment(m *machine, _ Value) (Value, error) {
	if m.environ == nil {
		m.environ = ordjson.NewObject(m.meter, 0)
		for _, entry := range m.host.System.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			m.environ.Set(m.meter, ordjson.Repair(m.meter, name), ordjson.String(ordjson.Repair(m.meter, value)))
		}
	}
	return m.environ.Value(), nil
}
