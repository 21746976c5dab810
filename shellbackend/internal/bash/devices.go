package bash

import (
	"context"
	"crypto/rand"
	"io"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/stream"
	"github.com/computerfs/computerfs/sqlfs"
)

// Linux's numbers for the devices, and ours for descriptor 0, which the others follow.
const (
	deviceNull       = 1<<8 | 3
	deviceZero       = 1<<8 | 5
	deviceFull       = 1<<8 | 7
	deviceRandom     = 1<<8 | 8
	deviceUrandom    = 1<<8 | 9
	deviceTerminal   = 5 << 8
	deviceDescriptor = 240 << 8
)

// deviceTree is /dev.
type deviceTree struct{}

var deviceNodes = [...]struct {
	name   string
	number uint32
}{
	{"full", deviceFull}, {"null", deviceNull}, {"random", deviceRandom}, {"stderr", deviceDescriptor + 2},
	{"stdin", deviceDescriptor}, {"stdout", deviceDescriptor + 1}, {"tty", deviceTerminal},
	{"urandom", deviceUrandom}, {"zero", deviceZero},
}

func directoryAttr() sqlfs.Attr { return sqlfs.Attr{Mode: sqlfs.TypeDir | 0o755, Links: 2} }

// deviceAttr dates a device now. In the header of a diff, the epoch would say that the file is absent.
func deviceAttr(number uint32) sqlfs.Attr {
	now := time.Now()
	return sqlfs.Attr{Mode: sqlfs.TypeChar | 0o666, Links: 1, Rdev: number, Atime: now, Mtime: now, Ctime: now}
}

func (deviceTree) Stat(_ context.Context, path string) (sqlfs.Attr, error) {
	if path == "" || path == "fd" {
		return directoryAttr(), nil
	}
	if name, ok := strings.CutPrefix(path, "fd/"); ok {
		if number, err := strconv.ParseUint(name, 10, 32); err == nil && number < stream.MaxDescriptors {
			return deviceAttr(deviceDescriptor + uint32(number)), nil
		}
	}
	for _, node := range deviceNodes {
		if node.name == path {
			return deviceAttr(node.number), nil
		}
	}
	return sqlfs.Attr{}, syscall.ENOENT
}

func (deviceTree) List(_ context.Context, path string) (entries []sqlfs.Entry, err error) {
	if path == "fd" {
		for number := range 3 {
			attr := deviceAttr(deviceDescriptor + uint32(number))
			entries = append(entries, sqlfs.Entry{Name: strconv.Itoa(number), Attr: attr})
		}
		return entries, nil
	}
	entries = append(entries, sqlfs.Entry{Name: "fd", Attr: directoryAttr()})
	for _, node := range deviceNodes {
		entries = append(entries, sqlfs.Entry{Name: node.name, Attr: deviceAttr(node.number)})
	}
	return entries, nil
}

func (deviceTree) Open(context.Context, string) (wiring.SourceFile, error) { return nil, syscall.ENXIO }

// devices opens FIFOs and device nodes for one process.
type devices struct {
	world *world
	ctx   context.Context
	files *stream.Table
}

func (d devices) OpenSpecial(attr sqlfs.Attr, flag int) (io.ReadWriteCloser, error) {
	file, err := d.open(attr, flag)
	return stream.Bound{Context: d.ctx, Target: file}, err
}

func (d devices) open(attr sqlfs.Attr, flag int) (*stream.File, error) {
	access := flag & syscall.O_ACCMODE
	switch {
	case attr.Mode.Type() == sqlfs.TypeFIFO:
		return d.world.fifos.Open(d.ctx, uint64(attr.Ino), access != syscall.O_WRONLY, access != syscall.O_RDONLY)
	case attr.Mode.Type() != sqlfs.TypeChar:
	case attr.Rdev == deviceNull:
		return nullDevice(), nil
	case attr.Rdev == deviceZero:
		return stream.Device(zeros{}, io.Discard), nil
	case attr.Rdev == deviceFull:
		return stream.Device(zeros{}, zeros{}), nil
	case attr.Rdev == deviceRandom, attr.Rdev == deviceUrandom:
		return stream.Device(rand.Reader, io.Discard), nil
	case attr.Rdev >= deviceDescriptor:
		if file := d.files.Get(int(attr.Rdev - deviceDescriptor)); file != nil {
			return file.Retain(), nil
		}
		return nil, syscall.ENOENT
	}
	return nil, syscall.ENXIO
}

func nullDevice() *stream.File { return stream.Device(io.MultiReader(), io.Discard) }

// zeros reads as /dev/zero, and is written as /dev/full.
type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func (zeros) Write([]byte) (int, error) { return 0, syscall.ENOSPC }
