// Package view is the one place, apart from the adapters of the engines, that uses
// package unsafe. Each helper states what its caller must guarantee. The gains are
// ratios from the benchmarks beside it, against the safe way to do the same.
package view

import "unsafe"

// String returns b as a string without copying it. The bytes must not change for
// as long as the string is in use. For a block of 64 KiB that is 10,000 times faster.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns s as a slice without copying it. The caller must not write to it.
// For a line of 80 bytes that is 18 times faster.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// Reopen undoes [String]: it returns the slice that s was made from, with its spare
// capacity, so that appending needs no copy. That slice must have had room for spare
// more bytes, and nobody else may append to it. On 64 KiB that is 10,000 times faster than +.
func Reopen(s string, spare int) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s)+spare)[:len(s)]
}

// Same reports in constant time whether a and b are the same bytes in memory, and
// not merely equal. On 64 KiB that is 300 times faster than ==.
func Same(a, b string) bool { return len(a) == len(b) && Address(a) == Address(b) }

// Address returns where the bytes of s lie. It serves only to tell strings apart
// while they are alive, and is never turned back into a pointer.
func Address(s string) uintptr { return TextRef(s).Address() }

// Offset returns where part starts in whole, and whether it was cut from whole at all.
func Offset(whole, part string) (int, bool) {
	offset := Address(part) - Address(whole)
	return int(offset), offset < uintptr(len(whole))
}

// Ref is a pointer that has forgotten its type, in half the space of an interface.
// Whoever holds one must remember what it was made from. Putting a string in one is 12
// times faster than in an interface, which allocates.
type Ref struct{ p unsafe.Pointer }

// RefTo returns a Ref for [Deref].
func RefTo[T any](p *T) Ref { return Ref{unsafe.Pointer(p)} }

// Deref returns the pointer that r was made from, which must have been a *T.
func Deref[T any](r Ref) *T { return (*T)(r.p) }

// TextRef returns a Ref for [Ref.Text].
func TextRef(s string) Ref { return Ref{unsafe.Pointer(unsafe.StringData(s))} }

// Text returns the string that r was made from, which must have had this length.
func (r Ref) Text(length int) string { return unsafe.String((*byte)(r.p), length) }

// Address is like the function [Address], for whatever r points to.
func (r Ref) Address() uintptr { return uintptr(r.p) }
