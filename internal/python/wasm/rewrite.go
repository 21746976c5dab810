// Package wasm rewrites a module that emscripten built, so that it runs with no JavaScript and can
// be stopped at any time.
//
//   - Each loop counts down, as does each large copy, and calls the host's [Tick] at zero. Go cannot
//     preempt the compiled code, so this also lets the collector run.
//   - The first design of exceptions, which wazero lacks, is removed. A throw becomes a trap.
//   - An import that the host does not answer calls [Unanswered].
//   - The two imports that only call through the table are written in WebAssembly.
//   - Functions that nothing reaches are dropped, and globals that nothing sets become constants.
//   - The data is taken out, for the host to map.
package wasm

import (
	"fmt"
	"maps"
	"slices"
)

// The rewritten module imports its functions from HostModule. It adds these.
const (
	HostModule = "host"
	Tick       = "tick"
	// Unanswered is given an index of [Result.Unanswered]. If it returns, so does the import, with zeros.
	Unanswered = "unanswered"
	// Relay is called in the place of [Plan.Relay] when the stack pointer is below the word at RelayMark.
	Relay = "relay"
)

// RelayMark is an address below the program's data.
const RelayMark = 1016

// Probe is an added export that returns 1, unless it was compiled from [Result.Outline].
const Probe = "probe"

// PageSize is the unit of a memory's size.
const PageSize = 64 << 10

// Plan says what the host does, and what it needs.
type Plan struct {
	// Answers reports whether the host has an import.
	Answers func(name string) bool
	// Replace lists exported functions that become imports of the same name.
	Replace []string
	// Before names, by exported function, an import with no parameters that it calls first.
	Before map[string]string
	// Relay is an exported function that the host may have to call itself. It stays exported.
	Relay string
	// Functions stay exported. Addresses are exported globals whose values are wanted.
	Functions, Addresses []string
}

// Result is a rewritten module.
type Result struct {
	Module []byte
	// Outline is Module with empty functions. It is far quicker to decode, where the code is compiled already.
	Outline []byte
	// Memory is what the memory must hold at first. It ends where the heap begins, rounded up to a page.
	Memory     []byte
	Addresses  map[string]uint32
	Unanswered []string
}

// rewriter holds the new numbering.
type rewriter struct {
	*module
	plan Plan
	// hooks has, by function, the import that it calls first.
	hooks map[int]int
	// order lists the functions that are kept, the imports first, and renumbered is its inverse.
	order      []int
	renumbered map[int]int
	imports    int
	// variables has the new index of each global that is set.
	variables                     map[int]int
	tick, unanswered, relay, fuel int
	unansweredNames               []string
}

// Rewrite rewrites a module.
func Rewrite(original []byte, plan Plan) (result *Result, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			err = fmt.Errorf("the module cannot be rewritten: %s", string(cause))
		default:
			panic(cause)
		}
	}()
	w := &rewriter{module: parse(original), plan: plan, hooks: map[int]int{}}
	w.link()
	w.keepReachable()
	heap := int(w.globals[w.exported("__heap_base", kindGlobal)])
	memory := make([]byte, (heap/PageSize+1)*PageSize)
	copy(memory, w.memory)
	result = &Result{Memory: memory, Addresses: map[string]uint32{}, Unanswered: w.unansweredNames}
	for _, name := range plan.Addresses {
		result.Addresses[name] = uint32(w.globals[w.exported(name, kindGlobal)])
	}
	result.Module = w.encode(len(memory)/PageSize, w.rewriteBody)
	result.Outline = w.encode(len(memory)/PageSize, func(int) []byte { return []byte{0, opUnreachable, opEnd} })
	return result, nil
}

func (w *rewriter) add(f function) int {
	w.functions = append(w.functions, f)
	return len(w.functions) - 1
}

// link gives a body to each import that the host does not answer, and adds the host's own.
func (w *rewriter) link() {
	count := len(w.functions)
	w.tick = w.add(function{signature: w.signatureOf(0, 0), name: Tick})
	w.unanswered = w.add(function{signature: w.signatureOf(1, 0), name: Unanswered})
	w.relay = w.add(function{signature: w.functions[w.exported(w.plan.Relay, kindFunction)].signature, name: Relay})
	for index := range count {
		if f := &w.functions[index]; f.name != "" && !w.plan.Answers(f.name) {
			f.body = w.standIn(*f)
			f.name = ""
		}
	}
	for _, name := range w.plan.Replace {
		f := &w.functions[w.exported(name, kindFunction)]
		f.name, f.body = name, nil
	}
	for _, name := range slices.Sorted(maps.Keys(w.plan.Before)) {
		w.hooks[w.exported(name, kindFunction)] = w.add(function{signature: w.signatureOf(0, 0), name: w.plan.Before[name]})
	}
	probe := w.add(function{signature: w.signatureOf(0, 1), body: []byte{0, opI32Const, 1, opEnd}})
	w.exports[Probe] = export{kindFunction, probe}
	w.plan.Functions = append(slices.Clone(w.plan.Functions), Probe, w.plan.Relay)
}

// keepReachable numbers the functions that can be called, and the globals that they set.
func (w *rewriter) keepReachable() {
	pending := slices.Concat(w.elements, []int{w.tick, w.relay}, slices.Collect(maps.Values(w.hooks)))
	for _, name := range w.plan.Functions {
		pending = append(pending, w.exported(name, kindFunction))
	}
	reached, set := map[int]bool{}, map[int]bool{}
	for len(pending) > 0 {
		index := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if reached[index] {
			continue
		}
		reached[index] = true
		if w.functions[index].body == nil {
			continue
		}
		_, _, _, code := splitBody(w.functions[index].body)
		for step := range instructions(code) {
			switch step.op {
			case opCall:
				pending = append(pending, step.operand)
			case opGlobalSet:
				set[step.operand] = true
			}
		}
	}
	var defined []int
	for _, index := range slices.Sorted(maps.Keys(reached)) {
		if w.functions[index].body == nil {
			w.order = append(w.order, index)
		} else {
			defined = append(defined, index)
		}
	}
	w.imports = len(w.order)
	w.order = append(w.order, defined...)
	w.renumbered = positions(w.order)
	w.variables = positions(slices.Sorted(maps.Keys(set)))
	w.fuel = len(w.variables)
}

func positions(list []int) map[int]int {
	found := make(map[int]int, len(list))
	for position, value := range list {
		found[value] = position
	}
	return found
}

func (w *rewriter) encode(pages int, body func(index int) []byte) []byte {
	out := &writer{[]byte(header)}
	defined := w.order[w.imports:]
	out.section(sectionTypes, len(w.signatures), func(to *writer, i int) {
		to.bytes(0x60)
		to.vector([]byte(w.signatures[i].parameters))
		to.vector([]byte(w.signatures[i].results))
	})
	out.section(sectionImports, w.imports, func(to *writer, i int) {
		f := w.functions[w.order[i]]
		to.vector([]byte(HostModule))
		to.vector([]byte(f.name))
		to.indexed(kindFunction, f.signature)
	})
	out.section(sectionFunctions, len(defined), func(to *writer, i int) { to.number(w.functions[defined[i]].signature) })
	out.bytes(sectionTables)
	out.vector(w.tables)
	out.section(sectionMemory, 1, func(to *writer, _ int) { to.indexed(0, pages) })
	variables := slices.Sorted(maps.Keys(w.variables))
	out.section(sectionGlobals, w.fuel+1, func(to *writer, i int) {
		to.bytes(typeI32, 1)
		if i == w.fuel {
			to.constant(fuelPerTick)
		} else {
			to.constant(w.globals[variables[i]])
		}
		to.bytes(opEnd)
	})
	out.section(sectionExports, len(w.plan.Functions)+1, func(to *writer, i int) {
		if i == len(w.plan.Functions) {
			to.vector([]byte("memory"))
			to.indexed(kindMemory, 0)
			return
		}
		to.vector([]byte(w.plan.Functions[i]))
		to.indexed(kindFunction, w.renumbered[w.exported(w.plan.Functions[i], kindFunction)])
	})
	out.section(sectionElements, 1, func(to *writer, _ int) {
		to.bytes(0, opI32Const, 1, opEnd)
		to.number(len(w.elements))
		for _, index := range w.elements {
			to.number(w.renumbered[index])
		}
	})
	out.section(sectionCode, len(defined), func(to *writer, i int) { to.vector(body(defined[i])) })
	return out.data
}
