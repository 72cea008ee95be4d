package budget

import "io"

// ReadAll reads r to its end, expecting size bytes. The result stays charged to m.
func ReadAll(m *Meter, r io.Reader, size int64) (data []byte, err error) {
	for room := int(size) + 1; err == nil; room = 1 {
		m.Check()
		var n int
		data = Grow(m, data, room, 1)
		n, err = r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	if err == io.EOF {
		err = nil
	}
	return data, err
}
