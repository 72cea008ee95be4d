// Package engine runs JavaScript on QuickJS, as a WebAssembly guest under a run's budget.
//
// Each run has a memory of its own, which is dropped whole at the end. So a stop is a
// plain panic through the engine, and nothing has to be unwound in order.
package engine

// Func is a Go function that JavaScript calls. It returns nil, a bool, a float64, a
// string, or a []byte for an ArrayBuffer. An error is thrown as an Error with its text.
type Func func(Args) (any, error)

// Args are a call's arguments, of the types that a Func may return. Any other
// value arrives as nil. The methods give the zero value for a wrong type.
type Args []any

func arg[T any](a Args, i int) (value T) {
	if i < len(a) {
		value, _ = a[i].(T)
	}
	return value
}

// String returns a string argument.
func (a Args) String(i int) string { return arg[string](a, i) }

// Bool returns a boolean argument.
func (a Args) Bool(i int) bool { return arg[bool](a, i) }

// Number returns a numeric argument.
func (a Args) Number(i int) float64 { return arg[float64](a, i) }

// Int returns a numeric argument without its fraction.
func (a Args) Int(i int) int { return int(max(min(a.Number(i), 1<<53), -1<<53)) }

// Bytes returns an ArrayBuffer argument, or a string one as UTF-8.
func (a Args) Bytes(i int) []byte {
	if text := a.String(i); text != "" {
		return []byte(text)
	}
	return arg[[]byte](a, i)
}
