package wasm

import "iter"

// The instructions that the rewrite reads or writes.
const (
	opUnreachable      = 0x00
	opBlock            = 0x02
	opLoop             = 0x03
	opIf               = 0x04
	opTry              = 0x06
	opCatch            = 0x07
	opThrow            = 0x08
	opRethrow          = 0x09
	opEnd              = 0x0b
	opBranch           = 0x0c
	opBranchIf         = 0x0d
	opBranchTable      = 0x0e
	opReturn           = 0x0f
	opCall             = 0x10
	opCallIndirect     = 0x11
	opDelegate         = 0x18
	opCatchAll         = 0x19
	opDrop             = 0x1a
	opSelect           = 0x1b
	opSelectTyped      = 0x1c
	opLocalGet         = 0x20
	opLocalTee         = 0x22
	opGlobalGet        = 0x23
	opGlobalSet        = 0x24
	opTableSet         = 0x26
	opI32Load          = 0x28
	opLastStore        = 0x3e
	opMemorySize       = 0x3f
	opI32Const         = 0x41
	opI64Const         = 0x42
	opF32Const         = 0x43
	opF64Const         = 0x44
	opFirstNumeric     = 0x45
	opI32LessSigned    = 0x48
	opI32Subtract      = 0x6b
	opI32ShiftUnsigned = 0x76
	opLastNumeric      = 0xc4
	opNullReference    = 0xd0
	opIsNull           = 0xd1
	opPrefix           = 0xfc

	// These follow opPrefix.
	opLastConversion = 7
	opMemoryCopy     = 10
	opMemoryFill     = 11
	opTableGrow      = 15
	opTableFill      = 17
)

// instruction is one step of a function's body.
type instruction struct {
	op byte
	// operand is its first immediate, where that is an index, or else the code that follows opPrefix.
	operand int
	encoded []byte
}

// splitBody returns a body's groups of locals, how many groups and locals there are, and its code.
func splitBody(body []byte) (declarations []byte, groups, locals int, code []byte) {
	r := &reader{data: body}
	groups = r.number()
	start := r.at
	for range groups {
		locals += r.number()
		r.byte()
	}
	return body[start:r.at], groups, locals, body[r.at:]
}

func instructions(code []byte) iter.Seq[instruction] {
	return func(yield func(instruction) bool) {
		for r := (&reader{data: code}); r.more(); {
			start := r.at
			op := r.byte()
			operand := r.immediates(op)
			if !yield(instruction{op, operand, code[start:r.at]}) {
				return
			}
		}
	}
}

// immediates reads what follows an opcode. It refuses any that could run on without passing a loop's
// head, or that names a function in a way which the rewrite does not follow.
func (r *reader) immediates(op byte) (operand int) {
	switch op {
	case opUnreachable, 0x01, 0x05, opEnd, opReturn, opCatchAll, opDrop, opSelect, opIsNull:
	case opBlock, opLoop, opIf, opTry, opCatch, opThrow, opRethrow, opBranch, opBranchIf, opCall, opDelegate,
		opMemorySize, opI32Const, opI64Const, opNullReference:
		return r.number()
	case opBranchTable:
		for range r.number() + 1 {
			r.number()
		}
	case opCallIndirect:
		r.number()
		r.number()
	case opSelectTyped:
		r.vector()
	case opF32Const:
		r.take(4)
	case opF64Const:
		r.take(8)
	case opPrefix:
		return r.prefixed()
	default:
		return r.ranged(op)
	}
	return 0
}

func (r *reader) ranged(op byte) (operand int) {
	switch {
	case opLocalGet <= op && op <= opTableSet:
		return r.number()
	case opI32Load <= op && op <= opLastStore:
		r.number()
		r.number()
	case op < opFirstNumeric || op > opLastNumeric:
		refuse("it has the instruction %#x", op)
	}
	return 0
}

func (r *reader) prefixed() int {
	op := r.number()
	switch {
	case op == opMemoryCopy:
		r.take(2)
	case op == opMemoryFill, opTableGrow <= op && op <= opTableFill:
		r.number()
	case op > opLastConversion:
		refuse("it has the instruction 0xfc %d", op)
	}
	return op
}
