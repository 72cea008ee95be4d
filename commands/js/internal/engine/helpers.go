package engine

import "github.com/vbash-dev/vbash/commands/internal/wasm/rewrite"

// These functions make up for what the pinned build of QuickJS lacks. They are called for
// each allocation and each promise, so they are added to the guest as its own code.
const (
	blockSizeHelper   = "blockSize"
	keepPromiseHelper = "keepPromise"
)

// blockSize is malloc_usable_size, which this build lacks. Without it QuickJS takes every
// block for empty, and is slow to collect large ones.
func blockSize() rewrite.Helper {
	return rewrite.Helper{Callback: rewrite.Callback{Name: blockSizeHelper, Params: "i", Results: "i"}, Body: []byte{
		0x00,                   // no locals
		0x20, 0x00, 0x04, 0x7f, // if the address is not null,
		0x20, 0x00, 0x41, 0x04, 0x6b, 0x28, 0x02, 0x00, // load the word before it,
		0x41, 0x78, 0x71, 0x41, 0x04, 0x6b, // and take off its flags and its own size;
		0x05, 0x41, 0x00, 0x0b, 0x0b, // otherwise 0
	}}
}

// keepPromise is a promise hook that holds a reference to each promise until it is fulfilled.
// This release's collector frees a waiting async function that only its own closures lead to,
// while they still use its variables. The promise that it waits for now keeps it alive.
func keepPromise() rewrite.Helper {
	return rewrite.Helper{Callback: rewrite.Callback{Name: keepPromiseHelper, Params: "iijji"}, Body: []byte{
		0x00,             // no locals
		0x20, 0x02, 0xa7, // at the promise's address,
		0x20, 0x02, 0xa7, 0x28, 0x02, 0x00, // where its count of references is,
		0x20, 0x01, 0x45, 0x6a, // add 1 if it is being made,
		0x20, 0x01, 0x41, 0x03, 0x46, 0x6b, // and take 1 if it is being fulfilled
		0x36, 0x02, 0x00, 0x0b,
	}}
}
