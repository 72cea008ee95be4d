package ordjson

// Updating a large container by copying it would make a loop of updates
// quadratic. So the result of an update takes over the storage of the container
// that it came from, and that one keeps only a note of how to undo the change.
// The old version is seldom read again; if it is, it gets storage of its own then.
//
// Storage is taken over only from a container that an update made, and only until
// a slice of it is lent out. Containers that were read or built never change.

// shareFrom is the length at which an update stops copying.
const shareFrom = 24

// The sizes, in bytes, of a history and of an object's large part.
const (
	historySize = 48
	largeSize   = 112
)

// history links one version of a container C to the next.
type history[C any] struct {
	// credit is how many more updates may take over the storage. It bounds the
	// chain that an old version keeps alive, and must walk.
	credit int

	next   *C // nil while this version has storage
	length int
	at     int // the place that next changed, or -1 if it only appended
	was    Value
}
