package emscripten

import (
	"errors"

	"github.com/computerfs/computerfs/internal/python/wasm"
)

// The program has two stacks. CPython watches the one in its memory, and raises RecursionError before the
// end. But a call from C into Python takes 25 times as much of wazero's own, which has a fixed limit and
// whose end is a crash. So each time that the first has grown by relayStep, the evaluator is called anew
// from here, which gives it another of wazero's.
const (
	relayedFunction = "_PyEval_EvalFrameDefault"
	relayStep       = 512 << 10
	// relayCost is what wazero's stack grows to within one step.
	relayCost = 24 << 20
	// maxRelays is more than the stack in memory allows. It holds if the program overwrites the mark.
	maxRelays = 32
)

var errStackOverflow = errors.New("stack overflow")

// PrepareStack must be the first call of a program.
func (p *Process) PrepareStack() error {
	if _, err := p.Call("emscripten_stack_init"); err != nil {
		return err
	}
	top, err := p.Call("emscripten_stack_get_current")
	p.setWord(wasm.RelayMark, int(top-relayStep))
	return err
}

func (p *Process) relay(a arguments) uint64 {
	if p.relays == maxRelays || !p.Budget.Take(0, relayCost) {
		p.end(errStackOverflow)
	}
	defer p.Budget.Return(relayCost)
	mark := p.Word(wasm.RelayMark)
	p.setWord(wasm.RelayMark, int(p.callBack("emscripten_stack_get_current")-relayStep))
	p.relays++
	result := p.callBack(relayedFunction, a.pointer(0), a.pointer(1), a.pointer(2))
	p.relays--
	p.setWord(wasm.RelayMark, int(mark))
	return uint64(result)
}
