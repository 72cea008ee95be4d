package python

import (
	"slices"

	"github.com/vbash-dev/vbash/commands/internal/wasm"
)

// CPython seeds its hashes once, as it boots, so every copy of a started interpreter would
// hash alike. This file gives a copy a new seed: it forgets the hashes that objects have
// cached, and puts each key of each table where its new hash says.

// Offsets in CPython's objects, for the pinned build.
const (
	objectRefs = 0
	objectType = 4
	objectSize = 8
	cachedHash = 12 // of a str, a bytes or a tuple
	bytesData  = 16
	strState   = 16
	listItems  = 12
	typeSize   = 16
	typeFlags  = 84
	dictKeys   = 24
	setMask    = 16
	setTable   = 20
	setHash    = 24
	// typeKeysFromEnd finds the keys that the instances of a class share.
	typeKeysFromEnd = 28

	noHash     = 1<<32 - 1
	secretSize = 24
)

// hashPlan has the addresses of all in a started interpreter that depends on the seed.
type hashPlan struct {
	Cached   []uint32 // of the cached hashes themselves
	Keys     []uint32 // the tables of dicts
	Sets     []uint32
	Interned uint32 // the table of the strings that are compiled into CPython
}

func (p *process) planHashes() hashPlan {
	const heapType, isTuple, isDict, isType = 1 << 9, 1 << 26, 1 << 29, 1 << 31
	address := p.engine.program.Address
	var plan hashPlan
	list := p.callOwn("containers")
	for i := range p.Uint32(list + objectSize) {
		object := p.Uint32(p.Uint32(list+listItems) + 4*i)
		class := p.Uint32(object + objectType)
		switch flags := p.Uint32(class + typeFlags); {
		case p.Uint32(object+objectRefs) == 1: // it goes with the list
		case flags&isTuple != 0:
			plan.Cached = append(plan.Cached, object+cachedHash)
		case flags&isDict != 0:
			plan.Keys = append(plan.Keys, p.Uint32(object+dictKeys))
		case flags&isType != 0 && p.Uint32(object+typeFlags)&heapType != 0:
			plan.Keys = append(plan.Keys, p.Uint32(object+p.Uint32(address("PyType_Type")+typeSize)-typeKeysFromEnd))
		case class == address("PySet_Type") || class == address("PyFrozenSet_Type"):
			plan.Sets = append(plan.Sets, object)
			plan.Cached = append(plan.Cached, object+setHash)
		}
	}
	p.Call32("Py_DecRef", list)
	slices.Sort(plan.Keys)
	plan.Keys = slices.DeleteFunc(slices.Compact(plan.Keys), func(keys uint32) bool { return keys == 0 })
	plan.Cached = append(plan.Cached, p.findHashedText()...)
	plan.Interned = p.findInterned()
	return plan
}

// findHashedText searches the whole memory, since C code holds strings that no Python
// object leads to. What looks like a string is one if it has the hash of its own text.
func (p *process) findHashedText() (cached []uint32) {
	strType, bytesType := p.engine.program.Address("PyUnicode_Type"), p.engine.program.Address("PyBytes_Type")
	for object := uint32(0); object < p.Size()-32; object += 4 {
		data, size := object+bytesData, uint64(p.Uint32(object+objectSize))
		switch p.Uint32(object + objectType) {
		case strType:
			state := p.Uint32(object + strState)
			data, size = object+28, size*uint64(state>>2&7)
			if ascii := state&(1<<6) != 0; ascii {
				data = object + 20
			}
		case bytesType:
		default:
			continue
		}
		if uint64(data)+size <= uint64(p.Size()) && size > 0 && p.Call32("Py_HashBuffer", data, uint32(size)) == p.Uint32(object+cachedHash) {
			cached = append(cached, object+cachedHash)
		}
	}
	return cached
}

// The layout of CPython's plain hash table, whose buckets are linked lists.
const (
	tableEntries, tableBuckets, tableFirst = 0, 4, 8
	linkNext, linkHash, linkKey            = 0, 4, 8
)

// findInterned looks in CPython's global state for the only large table that it has.
func (p *process) findInterned() uint32 {
	state := p.engine.program.Address("_PyRuntime")
	for field := state; field < state+1<<16; field += 4 {
		table := p.Uint32(field)
		if table < p.engine.program.Address("__heap_base") || table > p.Size()-12 {
			continue
		}
		entries, buckets := p.Uint32(table+tableEntries), p.Uint32(table+tableBuckets)
		if 512 < entries && entries < buckets && buckets <= 8*entries && buckets&(buckets-1) == 0 {
			return table
		}
	}
	panic(wasm.Trap("the table of interned strings was not found"))
}

func (p *process) reseed(plan *hashPlan) {
	secret := make([]byte, secretSize)
	p.System.Random(secret)
	p.Guest.Write(p.engine.program.Address("_Py_HashSecret"), secret)
	for _, hash := range plan.Cached {
		p.PutUint32(hash, noHash)
	}
	p.rehashInterned(plan.Interned)
	for _, set := range plan.Sets {
		p.rehashSet(set)
	}
	for _, keys := range plan.Keys {
		p.rehashKeys(keys)
	}
}

func (p *process) hash(object uint32) uint32 { return p.Call32("PyObject_Hash", object) }

func (p *process) rehashInterned(table uint32) {
	count, first := p.Uint32(table+tableBuckets), p.Uint32(table+tableFirst)
	var links []uint32
	for i := range count {
		for link := p.Uint32(first + 4*i); link != 0; link = p.Uint32(link + linkNext) {
			links = append(links, link)
		}
	}
	clear(p.Bytes(first, 4*count))
	for _, link := range links {
		hash := p.hash(p.Uint32(link + linkKey))
		bucket := first + 4*(hash&(count-1))
		p.PutUint32(link+linkHash, hash)
		p.PutUint32(link+linkNext, p.Uint32(bucket))
		p.PutUint32(bucket, link)
	}
}

// rehashSet puts a set's keys back in the order of its probes: ten neighbours, then a jump.
func (p *process) rehashSet(set uint32) {
	const slotSize, neighbours = 8, 9
	mask, table := p.Uint32(set+setMask), p.Uint32(set+setTable)
	var keys []uint32
	for i := range mask + 1 {
		if key := p.Uint32(table + slotSize*i); key != 0 && p.Uint32(table+slotSize*i+4) != noHash {
			keys = append(keys, key)
		}
	}
	clear(p.Bytes(table, slotSize*(mask+1)))
	p.PutUint32(set+objectSize, uint32(len(keys))) // no slot is left marked as deleted
	free := func(hash uint32) uint32 {
		for i, perturb := hash&mask, hash>>5; ; i, perturb = (5*i+1+perturb)&mask, perturb>>5 {
			for j := i; j == i || j <= i+neighbours && i+neighbours <= mask; j++ {
				if p.Uint32(table+slotSize*j) == 0 {
					return table + slotSize*j
				}
			}
		}
	}
	for _, key := range keys {
		hash := p.hash(key)
		p.PutUint32(free(hash), key, hash)
	}
}

// rehashKeys makes a dict's index again. Its entries stay where they are, in their order.
func (p *process) rehashKeys(keys uint32) {
	const headerSize, anyKeys = 20, 0
	header := p.Bytes(keys, headerSize)
	mask, indexSize, kind := uint32(1)<<header[4]-1, uint32(1)<<header[5], header[6]
	width, index := indexSize/(mask+1), p.Bytes(keys+headerSize, indexSize)
	for i := range index {
		index[i] = 0xff
	}
	for n := range p.Uint32(keys + 16) {
		var hash uint32
		var ok bool
		if kind == anyKeys {
			hash, ok = p.rehashEntry(keys + headerSize + indexSize + 12*n)
		} else {
			hash, ok = p.hashOfText(p.Uint32(keys + headerSize + indexSize + 8*n))
		}
		if !ok {
			continue
		}
		i := hash & mask
		for perturb := hash >> 5; index[(i+1)*width-1] != 0xff; perturb >>= 5 {
			i = (5*i + 1 + perturb) & mask
		}
		for b := range width {
			index[i*width+b] = byte(n >> (8 * b))
		}
	}
}

// rehashEntry updates an entry that has its hash before its key, unless it is deleted.
func (p *process) rehashEntry(entry uint32) (hash uint32, ok bool) {
	key := p.Uint32(entry + 4)
	if key == 0 {
		return 0, false
	}
	hash = p.hash(key)
	p.PutUint32(entry, hash)
	return hash, true
}

// hashOfText spares a call into the guest for a string that several dicts have.
func (p *process) hashOfText(key uint32) (hash uint32, ok bool) {
	if key == 0 {
		return 0, false
	}
	hash = p.Uint32(key + cachedHash)
	if hash == noHash {
		hash = p.hash(key)
	}
	return hash, true
}
