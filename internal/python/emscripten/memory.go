package emscripten

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"syscall"
)

// MaxMemory is the most that a program can have, since it holds sizes in signed 32-bit integers.
const MaxMemory = 1<<31 - 1<<16

var (
	errBadAddress = errors.New("out of bounds memory access")
	errNoMemory   = errors.New("it is out of memory")
)

// Bytes returns a part of the memory. Within a system call, a bad address crashes the program.
func (p *Process) Bytes(address, length uint32) []byte {
	memory := p.machine.Memory()
	end := uint64(address) + uint64(length)
	if end > uint64(len(memory)) {
		p.end(errBadAddress)
	}
	return memory[address:end:end]
}

// Word reads a pointer, or another 32-bit value.
func (p *Process) Word(address uint32) uint32 { return binary.LittleEndian.Uint32(p.Bytes(address, 4)) }

func (p *Process) short(address uint32) int {
	return int(binary.LittleEndian.Uint16(p.Bytes(address, 2)))
}

func (p *Process) long(address uint32) int64 {
	return int64(binary.LittleEndian.Uint64(p.Bytes(address, 8)))
}

func (p *Process) setShort(address uint32, value int) {
	binary.LittleEndian.PutUint16(p.Bytes(address, 2), uint16(value))
}

func (p *Process) setWord(address uint32, value int) {
	binary.LittleEndian.PutUint32(p.Bytes(address, 4), uint32(value))
}

func (p *Process) setLong(address uint32, value int64) {
	binary.LittleEndian.PutUint64(p.Bytes(address, 8), uint64(value))
}

// text reads a C string. One that is far longer than any path is cut.
func (p *Process) text(address uint32) string {
	const longest = 64 << 10
	p.Bytes(address, 1)
	rest := p.machine.Memory()[address:]
	content, _, _ := bytes.Cut(rest[:min(len(rest), longest)], []byte{0})
	return string(content)
}

func (p *Process) setText(address uint32, text string) {
	copy(p.Bytes(address, uint32(len(text)+1)), text+"\x00")
}

func (p *Process) newText(text string) uint32 {
	address := p.callBack("malloc", uint32(len(text)+1))
	if address == 0 {
		p.end(errNoMemory)
	}
	p.setText(address, text)
	return address
}

func textsSize(texts []string) (size int) {
	for _, text := range texts {
		size += len(text) + 1
	}
	return size
}

func (p *Process) setTexts(pointers, content uint32, texts []string) {
	for i, text := range texts {
		p.setWord(pointers+uint32(4*i), int(content))
		p.setText(content, text)
		content += uint32(len(text) + 1)
	}
}

// Allocate calls malloc, from outside the program.
func (p *Process) Allocate(size int) (uint32, error) {
	address, err := p.Call("malloc", uint32(min(size, MaxMemory)))
	if err == nil && address == 0 {
		err = errNoMemory
	}
	return address, err
}

// NewTexts makes an array of C strings that ends with a null pointer, from outside the program.
func (p *Process) NewTexts(texts ...string) (uint32, error) {
	pointers := 4 * (len(texts) + 1)
	address, err := p.Allocate(pointers + textsSize(texts))
	if err == nil {
		p.setTexts(address, address+uint32(pointers), texts)
		p.setWord(address+uint32(pointers)-4, 0)
	}
	return address, err
}

// RenewEnviron gives its variables to a program whose C library has started already.
func (p *Process) RenewEnviron() error {
	address, err := p.NewTexts(p.Environ...)
	if err == nil {
		p.setWord(p.machine.Address("environ"), int(address))
	}
	return err
}

func (p *Process) growHeap(a arguments) uint64 {
	if p.machine.Grow(int64(a.pointer(0))) {
		return 1
	}
	return 0
}

// requestMemory returns the memory's size, and the script's limit.
func (p *Process) requestMemory(Fields) ([]int64, error) {
	return []int64{int64(len(p.machine.Memory())), p.Kernel.Limit()}, nil
}

// mapFile makes a copy of the content, which syncMapping writes back.
func (p *Process) mapFile(a arguments) (int, error) {
	const alignment = 64 << 10
	f, err := p.file(a.int(3))
	if err != nil {
		return 0, err
	}
	source, ok := f.content.(io.ReaderAt)
	if !ok {
		return 0, syscall.ENODEV
	}
	if f.flags&openAccess == openWriteOnly || writesBack(a.int(1), a.int(2)) && f.flags&openAccess == openReadOnly {
		return 0, syscall.EACCES
	}
	address := p.callBack("emscripten_builtin_memalign", alignment, a.pointer(0))
	if address == 0 {
		return 0, syscall.ENOMEM
	}
	mapped := p.Bytes(address, a.pointer(0))
	count, err := source.ReadAt(mapped, a.long(4))
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	clear(mapped[count:])
	if old := p.mappings[address]; old != nil {
		old.release()
	}
	p.mappings[address] = f.retain()
	p.setWord(a.pointer(5), 1) // the C library is to free it
	p.setWord(a.pointer(6), int(address))
	return 0, nil
}

func writesBack(protection, flags int) bool {
	const writable, shared = 2, 1
	return protection&writable != 0 && flags&shared != 0
}

func (p *Process) syncMapping(a arguments) (int, error) {
	f := p.mappings[a.pointer(0)]
	if f == nil || f.stored == nil || !writesBack(a.int(2), a.int(3)) {
		return 0, nil
	}
	attr, err := f.stored.Stat()
	if err != nil {
		return 0, err
	}
	length := max(0, min(int64(a.pointer(1)), attr.Size-a.long(5)))
	_, err = f.stored.WriteAt(p.Bytes(a.pointer(0), uint32(length)), a.long(5))
	return 0, err
}

func (p *Process) unmapFile(a arguments) (int, error) {
	_, err := p.syncMapping(a)
	if f := p.mappings[a.pointer(0)]; f != nil {
		delete(p.mappings, a.pointer(0))
		f.release()
	}
	return 0, err
}
