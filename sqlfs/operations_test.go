package sqlfs_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/computerfs/computerfs/sqlfs"
)

// handle is what *sqlfs.File and *os.File share.
type handle interface {
	io.ReadWriteSeeker
	io.ReaderAt
	io.Closer
	Truncate(int64) error
}

// operation is one random call, which can be made on a workspace or on a real directory.
type operation struct {
	kind, path, other string
	flag              int
	offset, size      int64
	perm              sqlfs.Mode
	seed              uint64
}

var operationKinds = strings.Fields(`write write write append append append append writeFile truncate punch copy copyRange
	mkdir mkdir mkdir symlink link unlink rmdir rename rename exchange noreplace removeAll chmod chtimes open stat`)

func randomOperation(random *rand.Rand, base string, odd bool) operation {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	path := func() string {
		name := pick("a", "b", "c", "d")
		for random.IntN(5) < 2 {
			name += "/" + pick("a", "b", "c")
		}
		if odd && random.IntN(8) == 0 {
			name += pick("/", "/.", "//", "/"+strings.Repeat("n", 256))
		}
		return base + name
	}
	size := func() int64 {
		sizes := []int64{0, 1, 100, 1024, 1025, 4096, 65535, 65536, 65537, 131072, 200000}
		return sizes[random.IntN(len(sizes))]
	}
	flags := []int{os.O_RDONLY, os.O_WRONLY, os.O_RDWR | os.O_TRUNC, os.O_CREATE, os.O_CREATE | os.O_EXCL}
	return operation{
		kind: pick(operationKinds...), path: path(), other: path(), flag: flags[random.IntN(len(flags))],
		offset: size(), size: size(), perm: 0o700 | sqlfs.Mode(random.IntN(64)), seed: random.Uint64N(6),
	}
}

func (o operation) String() string {
	return fmt.Sprintf("%s %.20s %.20s flag %#o at %d size %d", o.kind, o.path, o.other, o.flag, o.offset, o.size)
}

// onFile makes the calls that need an open file.
func (o operation) onFile(open func(flag int) (handle, error), punch func(handle) error) error {
	flag := map[string]int{
		"write": os.O_CREATE | os.O_RDWR, "append": os.O_CREATE | os.O_WRONLY | os.O_APPEND,
		"punch": os.O_WRONLY, "open": o.flag,
	}[o.kind]
	file, err := open(flag)
	if err != nil {
		return err
	}
	defer file.Close()
	switch o.kind {
	case "punch":
		return punch(file)
	case "write":
		get(file.Seek(o.offset, io.SeekStart))
		fallthrough
	case "append":
		data := noise(o.seed, int(o.size))
		if o.kind == "append" && o.seed%2 == 0 { // a short one stays in the inode's row
			data = data[:len(data)%600]
		}
		get(file.Write(data[:len(data)/3]))
		get(file.Write(data[len(data)/3:]))
	}
	return nil
}

func (o operation) apply(files *sqlfs.FS) error {
	switch o.kind {
	case "writeFile":
		return files.WriteFile(o.path, noise(o.seed, int(o.size)), 0o644)
	case "truncate":
		return files.Truncate(o.path, o.size)
	case "copy":
		return files.CopyFile(o.path, o.other, 0o644)
	case "copyRange":
		return o.copyRange(files)
	case "mkdir":
		return files.Mkdir(o.path, 0o755)
	case "symlink":
		return files.Symlink(o.other[strings.LastIndexAny(o.other, "abcd"):], o.path)
	case "link":
		return files.Link(o.path, o.other)
	case "unlink":
		return files.Unlink(o.path)
	case "rmdir":
		return files.Rmdir(o.path)
	case "removeAll":
		return files.RemoveAll(o.path)
	case "rename":
		return files.Rename(o.path, o.other)
	case "exchange":
		return files.RenameWith(o.path, o.other, sqlfs.RenameExchange)
	case "noreplace":
		return files.RenameWith(o.path, o.other, sqlfs.RenameNoReplace)
	case "chmod":
		return files.Chmod(o.path, o.perm)
	case "chtimes":
		return files.Chtimes(o.path, time.Unix(o.size, 1), time.Unix(o.offset, 2))
	case "stat":
		_, err := files.Lstat(o.path)
		return err
	}
	return o.onFile(func(flag int) (handle, error) { return files.OpenFile(o.path, flag, 0o644) },
		func(file handle) error { return file.(*sqlfs.File).PunchHole(o.offset, o.size+1) })
}

func (o operation) copyRange(files *sqlfs.FS) error {
	source, err := files.OpenFile(o.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := files.OpenFile(o.other, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	if get(source.Stat()).Ino != get(target.Stat()).Ino {
		_, err = target.CopyRange(source, int64(o.seed%2)<<16, o.offset, o.size)
	}
	return err
}
