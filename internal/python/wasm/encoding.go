package wasm

import (
	"encoding/binary"
	"fmt"
)

const header = "\x00asm\x01\x00\x00\x00"

// The sections of a module.
const (
	sectionTypes     = 1
	sectionImports   = 2
	sectionFunctions = 3
	sectionTables    = 4
	sectionMemory    = 5
	sectionGlobals   = 6
	sectionExports   = 7
	sectionStart     = 8
	sectionElements  = 9
	sectionCode      = 10
	sectionData      = 11
)

// The kinds of import and export.
const (
	kindFunction = 0
	kindMemory   = 2
	kindGlobal   = 3
)

// The types of values.
const (
	typeI32      = 0x7f
	typeI64      = 0x7e
	typeF64      = 0x7c
	typeExternal = 0x6f
	typeEmpty    = 0x40
)

// refusal is the panic with which the rewrite gives up on a module.
type refusal string

func refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// reader decodes the binary format.
type reader struct {
	data []byte
	at   int
}

func (r *reader) more() bool { return r.at < len(r.data) }

func (r *reader) take(count int) []byte {
	if count < 0 || count > len(r.data)-r.at {
		refuse("it is cut short")
	}
	r.at += count
	return r.data[r.at-count : r.at]
}

func (r *reader) byte() byte { return r.take(1)[0] }

// number reads an unsigned number. It also passes over a signed one.
func (r *reader) number() int {
	value := 0
	for shift := 0; ; shift += 7 {
		next := r.byte()
		value |= int(next&0x7f) << shift
		if next < 0x80 {
			return value
		}
	}
}

func (r *reader) vector() []byte { return r.take(r.number()) }

// constant reads an expression that is one i32.const.
func (r *reader) constant() int32 {
	if r.byte() != opI32Const {
		refuse("an initial value is not a 32-bit constant")
	}
	start := r.at
	value := r.number()
	unused := 64 - 7*(r.at-start)
	if r.byte() != opEnd {
		refuse("an initial value is computed")
	}
	return int32(int64(value) << unused >> unused)
}

// writer encodes the binary format.
type writer struct{ data []byte }

func (w *writer) bytes(values ...byte) { w.data = append(w.data, values...) }

func (w *writer) number(value int) { w.data = binary.AppendUvarint(w.data, uint64(value)) }

func (w *writer) vector(content []byte) {
	w.number(len(content))
	w.bytes(content...)
}

// indexed writes an instruction, or an entry, that has one index.
func (w *writer) indexed(op byte, index int) {
	w.bytes(op)
	w.number(index)
}

func (w *writer) constant(value int32) {
	w.bytes(opI32Const)
	for value < -64 || value > 63 {
		w.bytes(byte(value) | 0x80)
		value >>= 7
	}
	w.bytes(byte(value) & 0x7f)
}

// section writes a section of count entries.
func (w *writer) section(id byte, count int, entry func(to *writer, index int)) {
	var content writer
	content.number(count)
	for index := range count {
		entry(&content, index)
	}
	w.bytes(id)
	w.vector(content.data)
}
