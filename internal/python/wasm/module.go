package wasm

import "slices"

// signature has a byte for the type of each parameter and result.
type signature struct{ parameters, results string }

// function is imported, if it has a name, or else has a body.
type function struct {
	signature int
	name      string
	body      []byte
}

type export struct {
	kind  byte
	index int
}

// module is what the rewrite needs of the original.
type module struct {
	signatures []signature
	functions  []function
	// globals holds the first value of each. One that is imported is 0.
	globals []int32
	exports map[string]export
	tables  []byte
	// elements are the functions of table 0, from index 1 on.
	elements []int
	// memory is the content that the data segments give it.
	memory []byte
}

func parse(data []byte) *module {
	r := &reader{data: data}
	if string(r.take(len(header))) != header {
		refuse("it is not WebAssembly")
	}
	m := &module{exports: map[string]export{}}
	for r.more() {
		id := r.byte()
		m.readSection(id, &reader{data: r.vector()})
	}
	return m
}

func (m *module) readSection(id byte, r *reader) {
	switch id {
	case sectionTypes:
		for range r.number() {
			r.byte()
			parameters := string(r.vector())
			m.signatures = append(m.signatures, signature{parameters, string(r.vector())})
		}
	case sectionImports:
		for range r.number() {
			m.readImport(r)
		}
	case sectionFunctions:
		for range r.number() {
			m.functions = append(m.functions, function{signature: r.number()})
		}
	case sectionTables:
		m.tables = r.data
	case sectionGlobals:
		for range r.number() {
			r.take(2)
			m.globals = append(m.globals, r.constant())
		}
	case sectionExports:
		for range r.number() {
			name := string(r.vector())
			kind := r.byte()
			m.exports[name] = export{kind, r.number()}
		}
	case sectionStart:
		refuse("it has a start function")
	case sectionElements:
		if r.number() != 1 || r.number() != 0 || r.constant() != 1 {
			refuse("its table is not filled by one segment")
		}
		for range r.number() {
			m.elements = append(m.elements, r.number())
		}
	case sectionCode:
		for index := len(m.functions) - r.number(); index < len(m.functions); index++ {
			m.functions[index].body = r.vector()
		}
	case sectionData:
		for range r.number() {
			m.readData(r)
		}
	}
}

func (m *module) readImport(r *reader) {
	r.vector()
	name := string(r.vector())
	switch r.byte() {
	case kindFunction:
		m.functions = append(m.functions, function{signature: r.number(), name: name})
	case kindGlobal:
		r.take(2)
		m.globals = append(m.globals, 0)
	default:
		refuse("the import %s is neither a function nor a global", name)
	}
}

func (m *module) readData(r *reader) {
	if r.number() != 0 {
		refuse("it has passive data")
	}
	address := int(r.constant())
	content := r.vector()
	if missing := address + len(content) - len(m.memory); missing > 0 {
		m.memory = append(m.memory, make([]byte, missing)...)
	}
	copy(m.memory[address:], content)
}

// exported returns the index of an export.
func (m *module) exported(name string, kind byte) int {
	found, ok := m.exports[name]
	if !ok || found.kind != kind {
		refuse("it does not export %s", name)
	}
	return found.index
}

// signatureOf returns the index of a signature of 32-bit integers, which it adds if it must.
func (m *module) signatureOf(parameters, results int) int {
	integers := func(count int) string { return string(slices.Repeat([]byte{typeI32}, count)) }
	wanted := signature{integers(parameters), integers(results)}
	if !slices.Contains(m.signatures, wanted) {
		m.signatures = append(m.signatures, wanted)
	}
	return slices.Index(m.signatures, wanted)
}
