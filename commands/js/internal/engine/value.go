package engine

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// value is a JavaScript value: a tag, and then a number or an address. The engine counts
// references to it, and one that is never freed lasts until the run ends.
type value uint64

const (
	tagString    = -7
	tagRope      = -6
	tagObject    = -1
	tagInt       = 0
	tagBool      = 1
	tagUndefined = 3
	tagException = 6
	// A tag outside these is the top half of a float.
	firstTag, lastTag = -9, 7

	undefined value = tagUndefined << 32
	exception value = tagException << 32
)

func (v value) tag() int32        { return int32(v >> 32) }
func (v value) pointer() uint32   { return uint32(v) }
func (v value) isException() bool { return v.tag() == tagException }

func boolean(b bool) value {
	if b {
		return tagBool<<32 | 1
	}
	return tagBool << 32
}

func (m *vm) free(v value) { m.js("JS_FreeValue", uint64(v)) }

func (m *vm) newValue(from any) value {
	switch from := from.(type) {
	case nil:
		return undefined
	case bool:
		return boolean(from)
	case float64:
		return m.js("JS_NewNumber", math.Float64bits(from))
	case string:
		text := m.NewCString(from)
		v := m.js("JS_NewStringLen", uint64(text), uint64(len(from)))
		m.Call32("free", text)
		return v
	case []byte:
		v := m.js("JS_NewArrayBufferCopy", 0, uint64(len(from))) // with no source, it is zeros
		if !v.isException() {
			copy(m.bufferOf(v), from)
		}
		return v
	}
	panic(fmt.Sprintf("engine: a %T cannot go to JavaScript", from))
}

// bufferOf returns a view of an ArrayBuffer, or nil for another object.
func (m *vm) bufferOf(v value) []byte {
	data := m.js("JS_GetArrayBuffer", uint64(m.scratch), uint64(v)).pointer()
	if data == 0 {
		m.free(m.js("JS_GetException"))
		return nil
	}
	return m.Bytes(data, m.Uint32(m.scratch))
}

// export copies a value out of the engine, and charges the size that it returns.
func (m *vm) export(v value) (exported any, size int) {
	switch tag := v.tag(); {
	case tag == tagBool:
		return uint32(v) != 0, 0
	case tag == tagInt:
		return float64(int32(v)), 0
	case tag < firstTag || tag > lastTag:
		m.js("JS_ToFloat64", uint64(m.scratch), uint64(v))
		return math.Float64frombits(m.Uint64(m.scratch)), 0
	case tag == tagString || tag == tagRope:
		text := m.text(v)
		m.meter.Alloc(len(text))
		return text, len(text)
	case tag == tagObject:
		if data := m.bufferOf(v); data != nil {
			m.meter.Alloc(len(data))
			return bytes.Clone(data), len(data)
		}
	}
	return nil, 0
}

// text is String(v), with U+FFFD for half a surrogate pair.
func (m *vm) text(v value) string {
	data := m.js("JS_ToCStringLen2", uint64(m.scratch), uint64(v), 0).pointer()
	if data == 0 {
		m.free(m.js("JS_GetException"))
		return ""
	}
	view := m.Bytes(data, m.Uint32(m.scratch))
	m.meter.Room(len(view))
	text := string(view)
	m.js("JS_FreeCString", uint64(data))
	return strings.ToValidUTF8(text, string(utf8.RuneError))
}

func (m *vm) get(object value, name string) value {
	key := m.NewCString(name)
	v := m.js("JS_GetPropertyStr", uint64(object), uint64(key))
	m.Call32("free", key)
	return v
}

// set takes over the reference to v.
func (m *vm) set(object value, name string, v value) {
	key := m.NewCString(name)
	m.js("JS_SetPropertyStr", uint64(object), uint64(key), uint64(v))
	m.Call32("free", key)
}

func (m *vm) call(f value, args ...value) value {
	argv := m.Malloc(8 * len(args))
	for i, arg := range args {
		m.PutUint64(argv+8*uint32(i), uint64(arg))
	}
	result := m.js("JS_Call", uint64(f), uint64(undefined), uint64(len(args)), uint64(argv))
	m.Call32("free", argv)
	return result
}
