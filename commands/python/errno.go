package python

import (
	"github.com/vbash-dev/vbash/commands/internal/wasm"
	"github.com/vbash-dev/vbash/commands/internal/wasm/posix"
)

// Emscripten numbers errors in its own way, and scripts and their readers expect
// "[Errno 2] No such file or directory". So C keeps its numbers, and Python is given Linux's.

// linuxErrnos has Linux's number at the index of Emscripten's.
var linuxErrnos = [...]uint8{
	1: 7, 13, 98, 99, 97, 11, 114, 9, 74, 16, 125, 10, 103, 111, 104, 35, 89, 33, 122, 17, 14, 27, 113, 43, 84, 115, 4, 22, 5, 106,
	21, 40, 24, 31, 90, 72, 36, 100, 102, 101, 23, 105, 19, 2, 8, 37, 67, 12, 42, 92, 28, 38, 107, 20, 39, 131, 88, 0, 25, 6, 75, 130,
	1, 32, 71, 93, 91, 34, 30, 29, 3, 116, 110, 26, 18,
	100: 60, 59, 57, 56, 55, 15, 44, 46, 47, 48, 49, 50, 51, 52, 53, 54, 61, 62, 63, 64, 65, 66, 68, 69, 70, 73, 76, 77, 78, 79, 80,
	81, 82, 83, 85, 86, 87, 94, 95, 96, 108, 109, 112, 117, 118, 119, 120, 121, 123, 124, 126, 127, 128, 129, 132, 133, 45,
}

func linuxErrno(number int) int {
	if number < 0 || number >= len(linuxErrnos) {
		return 0
	}
	return int(linuxErrnos[number])
}

// raiseErrnoFunction is the one function by which CPython turns errno into an exception.
const raiseErrnoFunction = "PyErr_SetFromErrnoWithFilenameObjects"

// raiseErrno takes its place. The arguments are a class and up to two file names.
func (p *process) raiseErrno(a *wasm.Args) int64 {
	class, first, second := a.Uint(0), a.Uint(1), a.Uint(2)
	number := p.Uint32(p.Call32("__errno_location"))
	if posix.Errno(number) == posix.EINTR && p.Call32("PyErr_CheckSignals") != 0 {
		return 0
	}
	message := p.Call32("strerror", number)
	if posix.Errno(number) == posix.EFBIG { // C would take Linux's number for EINTR, and try again for ever
		number = uint32(posix.ENOSPC)
	}
	if !p.booting {
		number = uint32(linuxErrno(int(number)))
	}
	format := "isOiO"
	switch {
	case first == 0:
		format = "is"
	case second == 0:
		format = "isO"
	}
	text, values := p.NewCString(format), p.Malloc(20)
	p.PutUint32(values, number, message, first, 0, second)
	if exception := p.Call32("PyObject_CallFunction", class, text, values); exception != 0 {
		p.Call32("PyErr_SetObject", p.Uint32(exception+objectType), exception)
		p.Call32("Py_DecRef", exception)
	}
	p.Call32("free", text)
	p.Call32("free", values)
	return 0
}
