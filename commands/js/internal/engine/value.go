//go:build (linux || darwin || freebsd || windows) && (amd64 || arm64)

package engine

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	lib "modernc.org/libquickjs"
)

// value is a JavaScript value. The engine counts references to it, and one that is
// never freed lasts until the run ends.
type value = lib.TJSValue

const valueSize = int(unsafe.Sizeof(value{}))

var (
	undefined = value{Ftag: lib.EJS_TAG_UNDEFINED}
	exception = value{Ftag: lib.EJS_TAG_EXCEPTION}
)

func isException(v value) bool { return v.Ftag == lib.EJS_TAG_EXCEPTION }

func pointer(v value) uintptr { return uintptr(v.Fu.Fuint641) }

func boolean(b bool) value {
	v := value{Ftag: lib.EJS_TAG_BOOL}
	if b {
		v.Fu.Fuint641 = 1
	}
	return v
}

func bytesAt(address uintptr, n int) []byte { return unsafe.Slice(at[byte](address), n) }

func (m *vm) free(v value) { lib.XFreeValue(m.tls, m.ctx, v) }

func (m *vm) newValue(from any) value {
	switch from := from.(type) {
	case nil:
		return undefined
	case bool:
		return boolean(from)
	case float64:
		v := value{Ftag: lib.EJS_TAG_FLOAT64}
		v.Fu.Fuint641 = math.Float64bits(from)
		return v
	case string:
		text := m.heap.cString(from)
		v := lib.XJS_NewStringLen(m.tls, m.ctx, text, lib.Tsize_t(len(from)))
		m.heap.free(text)
		return v
	case []byte:
		data := m.heap.cString(unsafe.String(unsafe.SliceData(from), len(from)))
		v := lib.XJS_NewArrayBufferCopy(m.tls, m.ctx, data, lib.Tsize_t(len(from)))
		m.heap.free(data)
		return v
	}
	panic(fmt.Sprintf("engine: a %T cannot go to JavaScript", from))
}

// export copies a value out of the engine, and charges the size that it returns.
func (m *vm) export(v value) (exported any, size int) {
	switch v.Ftag {
	case lib.EJS_TAG_BOOL:
		return int32(v.Fu.Fuint641) != 0, 0
	case lib.EJS_TAG_INT:
		return float64(int32(v.Fu.Fuint641)), 0
	case lib.EJS_TAG_FLOAT64:
		return math.Float64frombits(v.Fu.Fuint641), 0
	case lib.EJS_TAG_STRING, lib.EJS_TAG_STRING_ROPE:
		text := m.text(v)
		m.meter.Alloc(len(text))
		return text, len(text)
	case lib.EJS_TAG_OBJECT:
		length := m.tls.Alloc(8)
		defer m.tls.Free(8)
		if data := lib.XJS_GetArrayBuffer(m.tls, m.ctx, length, v); data != 0 {
			size = *at[int](length)
			m.meter.Alloc(size)
			return slices.Clone(bytesAt(data, size)), size
		}
		m.free(lib.XJS_GetException(m.tls, m.ctx))
	}
	return nil, 0
}

// text is String(v), with U+FFFD for half a surrogate pair.
func (m *vm) text(v value) string {
	length := m.tls.Alloc(8)
	defer m.tls.Free(8)
	data := lib.XJS_ToCStringLen2(m.tls, m.ctx, length, v, 0)
	if data == 0 {
		m.free(lib.XJS_GetException(m.tls, m.ctx))
		return ""
	}
	m.meter.Room(*at[int](length))
	text := string(bytesAt(data, *at[int](length)))
	lib.XJS_FreeCString(m.tls, m.ctx, data)
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (m *vm) get(object value, name string) value {
	key := m.heap.cString(name)
	v := lib.XJS_GetPropertyStr(m.tls, m.ctx, object, key)
	m.heap.free(key)
	return v
}

// set takes over the reference to v.
func (m *vm) set(object value, name string, v value) {
	key := m.heap.cString(name)
	lib.XJS_SetPropertyStr(m.tls, m.ctx, object, key, v)
	m.heap.free(key)
}

func (m *vm) call(f value, args ...value) value {
	argv := m.tls.Alloc(len(args) * valueSize)
	defer m.tls.Free(len(args) * valueSize)
	copy(unsafe.Slice(at[value](argv), len(args)), args)
	return lib.XJS_Call(m.tls, m.ctx, f, undefined, int32(len(args)), argv)
}
