package wasm

const (
	// fuelPerTick is about a millisecond's worth of passes through a loop's head.
	fuelPerTick = 1 << 18
	// A copy or a fill takes one unit of fuel for each 1<<bulkShift bytes.
	bulkShift = 5
)

// rewriteBody returns a function's new body. It has one more local, for the fuel's arithmetic.
func (w *rewriter) rewriteBody(index int) []byte {
	f := w.functions[index]
	declarations, groups, locals, code := splitBody(f.body)
	scratch := len(w.signatures[f.signature].parameters) + locals
	out := &writer{}
	out.number(groups + 1)
	out.bytes(declarations...)
	out.bytes(1, typeI32)
	if hook, ok := w.hooks[index]; ok {
		out.indexed(opCall, w.renumbered[hook])
	}
	if index == w.exported(w.plan.Relay, kindFunction) {
		w.writeRelay(out, f)
	}
	for step := range instructions(code) {
		w.rewriteInstruction(out, step, scratch)
	}
	return out.data
}

func (w *rewriter) rewriteInstruction(out *writer, step instruction, scratch int) {
	switch step.op {
	case opTry:
		out.bytes(opBlock)
		out.bytes(step.encoded[1:]...)
	case opCatch, opCatchAll:
		out.indexed(opBranch, 0) // which leaves the handler as dead code
	case opDelegate:
		out.bytes(opEnd)
	case opThrow, opRethrow:
		out.bytes(opUnreachable)
	case opCall:
		out.indexed(opCall, w.renumbered[step.operand])
	case opGlobalGet, opGlobalSet:
		if variable, ok := w.variables[step.operand]; ok {
			out.indexed(step.op, variable)
		} else {
			out.constant(w.globals[step.operand])
		}
	case opLoop:
		out.bytes(step.encoded...)
		w.countPass(out, scratch)
	case opPrefix:
		if step.operand == opMemoryCopy || step.operand == opMemoryFill {
			w.countBytes(out, scratch)
		}
		out.bytes(step.encoded...)
	default:
		out.bytes(step.encoded...)
	}
}

// writeRelay hands the call to the host if the stack is past the mark.
func (w *rewriter) writeRelay(out *writer, f function) {
	const wordAlignment = 2
	out.indexed(opGlobalGet, w.variables[w.exported("__stack_pointer", kindGlobal)])
	out.constant(RelayMark)
	out.bytes(opI32Load, wordAlignment, 0, opI32LessSigned, opIf, typeEmpty)
	for parameter := range len(w.signatures[f.signature].parameters) {
		out.indexed(opLocalGet, parameter)
	}
	out.indexed(opCall, w.renumbered[w.relay])
	out.bytes(opReturn, opEnd)
}

func (w *rewriter) countPass(out *writer, scratch int) {
	out.indexed(opGlobalGet, w.fuel)
	out.constant(1)
	out.bytes(opI32Subtract)
	out.indexed(opLocalTee, scratch)
	out.indexed(opGlobalSet, w.fuel)
	out.indexed(opLocalGet, scratch)
	out.constant(0)
	out.bytes(opI32LessSigned, opIf, typeEmpty)
	out.constant(fuelPerTick)
	out.indexed(opGlobalSet, w.fuel)
	out.indexed(opCall, w.renumbered[w.tick])
	out.bytes(opEnd)
}

// countBytes takes fuel for the length that is on top of the stack, and leaves that there.
func (w *rewriter) countBytes(out *writer, scratch int) {
	out.indexed(opLocalTee, scratch)
	out.indexed(opGlobalGet, w.fuel)
	out.indexed(opLocalGet, scratch)
	out.constant(bulkShift)
	out.bytes(opI32ShiftUnsigned, opI32Subtract)
	out.indexed(opGlobalSet, w.fuel)
}
