package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"

	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/shellbackend/internal/draft"
	"github.com/computerfs/computerfs/sqlfs"
)

// smallMember is the size up to which a member is compressed in memory. Its header can then give
// its sizes, and it is stored as it is if that is smaller.
const smallMember = 4 << 20

// deflater keeps a compressor and its buffers from one member to the next.
type deflater struct {
	// The archive closes large, as the next member begins, so small cannot be the same one.
	large, small    *flate.Writer
	plain, deflated bytes.Buffer
	streamed        counter
}

// write makes the archive anew: the old members in their order, and then the new ones.
func (z *zipRun) write() error {
	if z.archive == "-" {
		return z.writeTo(z.env.Stdout)
	}
	file, err := draft.Create(z.env.FS, z.archive, 0o666)
	if err == nil {
		defer file.Discard()
		err = z.writeTo(file)
	}
	var change sqlfs.AttrChange
	if z.own.Ino != 0 {
		change.Perm = new(z.own.Mode.Perm())
	}
	if err == nil {
		err = file.Keep(change)
	}
	z.env.CheckInterrupt()
	if err != nil {
		z.env.Stdout.Printf("zip I/O error: %s", wording.Reason(err))
		return z.fail(zipCannotWrite, "Could not create output file")
	}
	for _, source := range slices.Backward(z.sources) {
		if !z.move {
			break
		}
		if err := z.env.FS.Remove(source.path); err != nil && !source.attr.Mode.IsDir() {
			z.say("\tzip warning: error deleting %s\n", source.path)
		}
	}
	return nil
}

func (z *zipRun) writeTo(to io.Writer) (err error) {
	buffered := bufio.NewWriterSize(to, chunkSize)
	archive := zip.NewWriter(buffered)
	replacing := "updating"
	if z.operation == 'f' {
		replacing = "freshening"
	}
	archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) {
		z.streamed = counter{Writer: to}
		large, err := flate.NewWriter(&z.streamed, z.level)
		z.large = large
		return large, err
	})
	for i := 0; i < len(z.old) && err == nil; i++ {
		if source, ok := z.byName[z.old[i].Name]; ok && !z.sources[source].settled {
			err = z.store(archive, &z.sources[source], replacing)
		} else {
			err = archive.Copy(z.old[i])
		}
	}
	for i := 0; i < len(z.sources) && err == nil; i++ {
		if !z.sources[i].settled {
			err = z.store(archive, &z.sources[i], "  adding")
		}
	}
	return cmp.Or(err, archive.Close(), buffered.Flush())
}

func (z *zipRun) store(archive *zip.Writer, source *zipSource, verb string) (err error) {
	header := &zip.FileHeader{Name: source.member}
	header.SetMode(source.attr.Mode.FileMode())
	var content io.Reader = bytes.NewReader(nil)
	source.settled = true
	if source.attr.Mode.IsSymlink() {
		target, err := lowlevel.FS.Inodes(z.env.FS).Readlink(source.attr.Ino)
		content = bytes.NewBufferString(target)
		if err != nil {
			return err
		}
	} else if source.attr.Mode.IsRegular() {
		file, err := lowlevel.FS.Inodes(z.env.FS).Open(source.attr.Ino, syscall.O_RDONLY)
		content = file
		if err != nil {
			return err
		}
		defer file.Close()
	}
	var saved int
	completeHeader(header, source.attr.Mtime.In(z.zone))
	if z.noExtra {
		header.Extra = nil
	}
	if source.attr.Size > smallMember {
		saved, err = z.storeLarge(archive, header, content)
	} else {
		saved, err = z.storeSmall(archive, header, content)
	}
	if err == nil && header.Method == zip.Store {
		z.say("%s: %s (stored 0%%)\n", verb, source.member)
	} else if err == nil {
		z.say("%s: %s (deflated %d%%)\n", verb, source.member, saved)
	}
	return err
}

func (z *zipRun) storeLarge(archive *zip.Writer, header *zip.FileHeader, content io.Reader) (saved int, err error) {
	if z.level > 0 {
		header.Method = zip.Deflate
	}
	to, err := archive.CreateHeader(header)
	if err != nil {
		return 0, err
	}
	size, err := copyContent(z.env, to, content)
	if err == nil && z.level > 0 {
		err = z.large.Flush()
	}
	return percentSaved(uint64(z.streamed.count), uint64(size)), err
}

func (z *zipRun) storeSmall(archive *zip.Writer, header *zip.FileHeader, content io.Reader) (saved int, err error) {
	z.plain.Reset()
	z.deflated.Reset()
	if _, err := copyContent(z.env, &z.plain, content); err != nil {
		return 0, err
	}
	data := z.plain.Bytes()
	header.CRC32, header.UncompressedSize64 = crc32.ChecksumIEEE(data), uint64(len(data))
	if z.level > 0 && len(data) > 0 {
		if z.small == nil {
			z.small, _ = flate.NewWriter(nil, z.level) // the level is a digit
		}
		z.small.Reset(&z.deflated)
		_, _ = z.small.Write(data) // a buffer takes anything
		_ = z.small.Close()
		if z.deflated.Len() < len(data) {
			data, header.Method = z.deflated.Bytes(), zip.Deflate
		}
	}
	header.CompressedSize64 = uint64(len(data))
	to, err := archive.CreateRaw(header)
	if err == nil {
		_, err = to.Write(data)
	}
	return percentSaved(header.CompressedSize64, header.UncompressedSize64), err
}

// completeHeader fills in the version, the encoding and the time, which CreateRaw does not.
func completeHeader(header *zip.FileHeader, modified time.Time) {
	const version, utf8Flag, timeField = 20, 0x800, "UT\x05\x00\x01"
	header.CreatorVersion, header.ReaderVersion = header.CreatorVersion|version, version
	if utf8.ValidString(header.Name) && utf8.RuneCountInString(header.Name) < len(header.Name) {
		header.Flags |= utf8Flag
	}
	header.Extra = binary.LittleEndian.AppendUint32([]byte(timeField), uint32(modified.Unix()))
	date := max(modified.Year()-1980, 0)<<9 | int(modified.Month())<<5 | modified.Day()
	clock := modified.Hour()<<11 | modified.Minute()<<5 | modified.Second()/2
	header.ModifiedDate, header.ModifiedTime = uint16(date), uint16(clock) //nolint:staticcheck // CreateRaw reads these
}
