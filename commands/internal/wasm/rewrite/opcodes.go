package rewrite

// The instructions that the rewrite looks for or writes.
const (
	opUnreachable  = 0x00
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opTry          = 0x06
	opCatch        = 0x07
	opThrow        = 0x08
	opRethrow      = 0x09
	opEnd          = 0x0b
	opBranch       = 0x0c
	opBranchIf     = 0x0d
	opBranchTable  = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDelegate     = 0x18
	opCatchAll     = 0x19
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableGet     = 0x25
	opTableSet     = 0x26
	opFirstLoad    = 0x28
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opConst        = 0x41
	opConst64      = 0x42
	opFloat32      = 0x43
	opFloat64      = 0x44
	opFirstNumeric = 0x45
	opLess         = 0x48
	opAdd          = 0x6a
	opSub          = 0x6b
	opOr           = 0x72
	opShiftRight   = 0x76
	opLastNumeric  = 0xc4
	opRefNull      = 0xd0
	opRefIsNull    = 0xd1
	opRefFunc      = 0xd2
	opMisc         = 0xfc
	opVector       = 0xfd
)

// skipImmediates moves past the operands of an instruction of WebAssembly 2.0, and
// refuses any other: the rewrite must understand all that it lets through.
func (r *reader) skipImmediates(op byte) {
	switch {
	case opFirstNumeric <= op && op <= opLastNumeric:
	case opFirstLoad <= op && op <= opLastStore:
		r.skipAddress()
	case op == opBranch, op == opBranchIf, op == opTableGet, op == opTableSet, op == opMemorySize, op == opMemoryGrow:
		r.index()
	case op == opConst, op == opConst64, op == opRefNull:
		r.signed()
	case op <= 0x01, op == 0x05, op == opReturn, op == opDrop, op == opSelect, op == opRefIsNull:
	case op == opBranchTable:
		for range r.count() + 1 {
			r.index()
		}
	case op == opSelectTyped:
		r.sized()
	case op == opFloat32:
		r.take(4)
	case op == opFloat64:
		r.take(8)
	case op == opVector:
		r.skipVector()
	default:
		refuse("instruction %#x is not in WebAssembly 2.0; threads, tail calls and garbage collection are not supported", op)
	}
}

func (r *reader) skipAddress() {
	r.index()  // the alignment
	r.signed() // the offset, which may use all 32 bits
}

func (r *reader) skipVector() {
	switch op := r.index(); {
	case op <= 11, op == 92, op == 93: // loads and stores
		r.skipAddress()
	case op <= 13: // a constant or a shuffle
		r.take(16)
	case 21 <= op && op <= 34: // one lane
		r.byte()
	case 84 <= op && op <= 91: // loads and stores of one lane
		r.skipAddress()
		r.byte()
	}
}

// skipMisc moves past an instruction that starts with opMisc. It reports whether
// this is a bulk operation, whose last operand is how much it copies or fills.
func (r *reader) skipMisc() (bulk bool) {
	switch op := r.index(); op {
	case 8, 10, 12, 14: // init and copy, of a memory or a table
		r.index()
		r.index()
		return true
	case 11, 17: // fill
		r.index()
		return true
	case 9, 13, 15, 16: // drop, grow and size
		r.index()
	}
	return false
}
