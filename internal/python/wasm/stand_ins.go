package wasm

// standIn returns the body that takes the place of an import. It uses the original numbering.
func (w *rewriter) standIn(f function) []byte {
	out := &writer{[]byte{0}} // no locals
	switch f.name {
	case "_PyEM_TrampolineCall_JS":
		w.writeTrampoline(out)
	case "__call_sighandler":
		out.indexed(opLocalGet, 1)
		w.writeTableCall(out, w.signatureOf(1, 0))
	default:
		out.constant(int32(len(w.unansweredNames)))
		out.indexed(opCall, w.unanswered)
		w.unansweredNames = append(w.unansweredNames, f.name)
		for _, result := range []byte(w.signatures[f.signature].results) {
			writeZero(out, result)
		}
	}
	out.bytes(opEnd)
	return out.data
}

// writeTableCall calls the function that the first parameter points to.
func (w *rewriter) writeTableCall(out *writer, signature int) {
	out.indexed(opLocalGet, 0)
	out.indexed(opCallIndirect, signature)
	out.number(0)
}

// writeTrampoline writes a call of a function with as many of three arguments as it takes. CPython
// casts between such functions, which C and JavaScript allow, and WebAssembly does not.
func (w *rewriter) writeTrampoline(out *writer) {
	const most = 3
	for range most + 1 {
		out.bytes(opBlock, typeEmpty)
	}
	out.indexed(opLocalGet, 0)
	out.indexed(opBranchTable, 1+len(w.elements))
	out.number(most) // the null pointer, which traps
	for _, index := range w.elements {
		out.number(min(most, len(w.signatures[w.functions[index].signature].parameters)))
	}
	out.number(most)
	for count := range most + 1 {
		out.bytes(opEnd)
		for argument := range count {
			out.indexed(opLocalGet, 1+argument)
		}
		w.writeTableCall(out, w.signatureOf(count, 1))
		out.bytes(opReturn)
	}
}

func writeZero(out *writer, valueType byte) {
	switch valueType {
	case typeI32:
		out.constant(0)
	case typeI64:
		out.bytes(opI64Const, 0)
	case typeF64:
		out.bytes(opF64Const, 0, 0, 0, 0, 0, 0, 0, 0)
	case typeExternal:
		out.bytes(opNullReference, typeExternal)
	default:
		refuse("an import returns the type %#x", valueType)
	}
}
