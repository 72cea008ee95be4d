package tool

// Space returns the free part of the buffer, at least 1 KiB, for a command that
// makes its output in place. Advance then says how much of it was filled.
func (w *Writer) Space() []byte {
	if cap(w.buf)-len(w.buf) < 1<<10 {
		w.makeRoom()
	}
	return w.buf[len(w.buf):cap(w.buf)]
}

// Advance adds the first n bytes of what Space returned to the output.
func (w *Writer) Advance(n int) { w.buf = w.buf[:len(w.buf)+n] }

// Copy writes the rest of r.
func (w *Writer) Copy(r *Reader) {
	for chunk := r.Chunk(); chunk != nil; chunk = r.Chunk() {
		w.Bytes(chunk)
	}
}
