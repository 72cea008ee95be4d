//go:build !unix

package wasm

// Without mmap, a guest's memory is a slice in the Go heap.

func mapMemory(int) ([]byte, error) { return []byte{}, nil }

func resize(data []byte, size int) []byte { return append(data, make([]byte, size-len(data))...) }

func unmapMemory([]byte) {}
