package store

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/vbash-dev/vbash/internal/budget"
	"github.com/vbash-dev/vbash/vfs"
)

// ID names an object. The zero ID stands for none.
type ID = plumbing.Hash

// Kind is the type of an object.
type Kind = plumbing.ObjectType

// The kinds of object.
const (
	CommitKind = plumbing.CommitObject
	TreeKind   = plumbing.TreeObject
	BlobKind   = plumbing.BlobObject
	TagKind    = plumbing.TagObject
)

// ParseID reads forty hexadecimal digits.
func ParseID(text string) (id ID, ok bool) {
	if len(text) != 2*len(id) {
		return id, false
	}
	_, err := hex.Decode(id[:], []byte(text))
	return id, err == nil
}

// Hash returns the id that an object has.
func Hash(kind Kind, data []byte) (id ID) {
	h := sha1.New()
	h.Write([]byte(kind.String() + " " + strconv.Itoa(len(data)) + "\x00"))
	h.Write(data)
	h.Sum(id[:0])
	return id
}

// EmptyTree returns the id of the tree with no entries, which every repository has.
func EmptyTree() ID { return Hash(TreeKind, nil) }

type objectStore struct {
	objectDirs []string // this repository's, then those that it borrows from
	packs      []*pack
	loose      map[byte][]ID // the loose objects by their first byte, as far as they were listed
	bases      map[packPlace]object
	baseBytes  int
}

type object struct {
	kind Kind
	data []byte
}

func (r *Repo) openObjects() {
	if r.objectDirs != nil {
		return
	}
	own := r.Common + "/objects"
	r.objectDirs = []string{own}
	for line := range strings.Lines(r.Text(own + "/info/alternates")) {
		r.objectDirs = append(r.objectDirs, Resolve(own, strings.TrimSpace(line)))
	}
	for _, dir := range r.objectDirs {
		entries, _ := r.call.ReadDir(dir + "/pack") // A repository need not have packs.
		for _, entry := range entries {
			if stem, ok := strings.CutSuffix(entry.Name, ".idx"); ok {
				r.openPack(dir + "/pack/" + stem)
			}
		}
	}
}

func loosePath(dir string, id ID) string {
	name := id.String()
	return dir + "/" + name[:2] + "/" + name[2:]
}

// Has reports whether an object is stored.
func (r *Repo) Has(id ID) bool {
	r.openObjects()
	_, packed := r.findPacked(id)
	return packed || slices.ContainsFunc(r.objectDirs, func(dir string) bool { return r.Present(loosePath(dir, id)) })
}

// Read returns an object. Its content stays charged, and must not be changed.
func (r *Repo) Read(id ID) (Kind, []byte) {
	r.call.Meter.Check()
	if data, ok := r.unwritten[id]; ok {
		return TreeKind, data
	}
	r.openObjects()
	if place, ok := r.findPacked(id); ok {
		o := r.readPacked(place)
		return o.kind, o.data
	}
	for _, dir := range r.objectDirs {
		file, err := r.call.OpenFile(loosePath(dir, id), vfs.Read)
		if err != nil {
			continue
		}
		o, err := r.readLoose(file)
		if err != nil {
			r.Die("loose object %s (stored in %s) is corrupt", id, loosePath(dir, id))
		}
		return o.kind, o.data
	}
	if id != EmptyTree() {
		r.Die("bad object %s", id)
	}
	return TreeKind, nil
}

// ReadAs is Read for an object that must be of one kind.
func (r *Repo) ReadAs(kind Kind, id ID) []byte {
	actual, data := r.Read(id)
	if actual != kind {
		r.Die("object %s is a %s, not a %s", id, actual, kind)
	}
	return data
}

// KindOf returns the type of an object.
func (r *Repo) KindOf(id ID) Kind {
	if r.commits[id] != nil {
		return CommitKind
	}
	defer r.call.Meter.FreeTo(r.call.Meter.Held())
	kind, _ := r.Read(id)
	return kind
}

func (r *Repo) readLoose(file vfs.File) (object, error) {
	defer func() { _ = file.Close() }() // It was only read.
	reader, err := objfile.NewReader(file)
	if err != nil {
		return object{}, err
	}
	defer func() { _ = reader.Close() }()
	kind, size, err := reader.Header()
	if err != nil {
		return object{}, err
	}
	data, err := r.inflate(reader, size)
	return object{kind, data}, err
}

// inflate reads a stream that must hold exactly size bytes. It pays for them first.
func (r *Repo) inflate(stream io.Reader, size int64) ([]byte, error) {
	if size < 0 {
		return nil, io.ErrUnexpectedEOF
	}
	r.call.Meter.Alloc(int(min(size, math.MaxInt)))
	data := make([]byte, size)
	for part := range slices.Chunk(data, 1<<20) {
		r.call.Meter.Check()
		if _, err := io.ReadFull(stream, part); err != nil {
			return nil, err
		}
	}
	// Only a read past the end makes zlib check its sum.
	if n, err := stream.Read(make([]byte, 1)); n > 0 || !errors.Is(err, io.EOF) {
		return nil, errors.New("the data does not end where it should")
	}
	return data, nil
}

// Write stores an object, unless the repository has it.
func (r *Repo) Write(kind Kind, data []byte) ID {
	id := Hash(kind, data)
	if r.Has(id) {
		return id
	}
	m := r.call.Meter
	defer m.FreeTo(m.Held())
	m.Alloc(budget.Mul(len(data), 2))
	var packed bytes.Buffer
	writer := objfile.NewWriter(&packed)
	name := loosePath(r.objectDirs[0], id)
	r.Must(name, writer.WriteHeader(kind, int64(len(data))))
	for part := range slices.Chunk(data, 1<<18) {
		m.Check()
		_, err := writer.Write(part)
		r.Must(name, err)
	}
	r.Must(name, writer.Close())
	// Two processes may write one object at once, so each has a file of its own.
	var unique [8]byte
	r.call.System.Random(unique[:])
	r.replace(name, name[:len(name)-38]+"tmp_obj_"+hex.EncodeToString(unique[:]), packed.Bytes())
	delete(r.loose, id[0])
	return id
}

// LooseIDs returns the loose objects whose ids start with a byte.
func (r *Repo) LooseIDs(first byte) []ID {
	if ids, ok := r.loose[first]; ok {
		return ids
	}
	r.openObjects()
	var ids []ID
	start := hex.EncodeToString([]byte{first})
	for _, dir := range r.objectDirs {
		entries, _ := r.call.ReadDir(dir + "/" + start) // Most of the 256 are missing.
		for _, entry := range entries {
			if id, ok := ParseID(start + entry.Name); ok {
				ids = append(ids, id)
			}
		}
	}
	if r.loose == nil {
		r.loose = map[byte][]ID{}
	}
	r.loose[first] = ids
	return ids
}

// Expand returns the objects whose ids start with at least two hexadecimal digits.
func (r *Repo) Expand(prefix string) []ID {
	prefix = strings.ToLower(prefix)
	lowest, ok := ParseID(prefix + strings.Repeat("0", max(40-len(prefix), 0)))
	if !ok {
		return nil
	}
	var found []ID
	add := func(id ID) bool {
		matches := id[1]>>4 == lowest[1]>>4 && strings.HasPrefix(id.String(), prefix)
		if matches && !slices.Contains(found, id) {
			found = append(found, id)
		}
		return matches
	}
	for _, id := range r.LooseIDs(lowest[0]) {
		add(id)
	}
	for _, p := range r.packs {
		ids := r.bucket(p, lowest[0])
		at := ids.search(lowest)
		for at < ids.count() && add(ids.at(at)) {
			at++
		}
	}
	return found
}

// AllIDs returns the ids of all objects, loose or packed, in order.
func (r *Repo) AllIDs() (all []ID) {
	for first := range 256 {
		all = append(all, r.LooseIDs(byte(first))...)
		for _, p := range r.packs {
			ids := r.bucket(p, byte(first))
			r.call.Meter.Alloc(ids.count() * 2 * len(ID{}))
			for at := range ids.count() {
				all = append(all, ids.at(at))
			}
		}
	}
	slices.SortFunc(all, func(a, b ID) int { return bytes.Compare(a[:], b[:]) })
	return slices.Compact(all)
}

// Abbreviate returns the shortest start of an id, of at least the given length, that
// names one object. For length 0 it starts from one that suits the repository's size.
func (r *Repo) Abbreviate(id ID, length int) string {
	if length == 0 {
		r.openObjects()
		var count uint
		for _, p := range r.packs {
			count += uint(p.fanout[255])
		}
		length = r.Config.Int("core.abbrev", max(7, (bits.Len(count)+1)/2))
	}
	name := id.String()
	length = min(max(length, 4), len(name))
	other := func(found ID) bool { return found != id }
	for length < len(name) && slices.ContainsFunc(r.Expand(name[:length]), other) {
		length++
	}
	return name[:length]
}
