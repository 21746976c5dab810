package filetype

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"
	"time"
)

// format is known by fixed bytes at a fixed place.
type format struct {
	offset                   int
	magic, description, mime string
	// details, if set, adds to the description.
	details func(h header) string
}

var formats = []format{
	{0, "\x1f\x8b", "gzip compressed data", "application/gzip", gzipDetails},
	{0, "BZh", "bzip2 compressed data", "application/x-bzip2", func(h header) string {
		return ", block size = " + h.text(3, 1) + "00k"
	}},
	{0, "\xfd7zXZ\x00", "XZ compressed data", "application/x-xz", func(h header) string {
		return ", checksum " + map[uint64]string{0: "NONE", 1: "CRC32", 4: "CRC64", 10: "SHA-256"}[h.little(7, 1)]
	}},
	{0, "\x28\xb5\x2f\xfd", "Zstandard compressed data (v0.8+), Dictionary ID: None", "application/zstd", nil},
	{0, "PK\x03\x04", "Zip archive data", "application/zip", func(h header) string {
		return fmt.Sprintf(", at least v%d.%d to extract, compression method=%s", h.little(4, 1)/10, h.little(4, 1)%10,
			cmp.Or(map[uint64]string{0: "store", 8: "deflate"}[h.little(8, 2)], "other"))
	}},
	{0, "PK\x05\x06", "Zip archive data (empty)", "application/zip", nil},
	{0, "7z\xbc\xaf\x27\x1c", "7-zip archive data", "application/x-7z-compressed", nil},
	{0, "!<arch>\n", "current ar archive", "application/x-archive", nil},
	{257, "ustar  \x00", "POSIX tar archive (GNU)", "application/x-tar", nil},
	{257, "ustar\x00", "POSIX tar archive", "application/x-tar", nil},
	{0, "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "PNG image data", "image/png", pngDetails},
	{0, "GIF8", "GIF image data", "image/gif", func(h header) string {
		return fmt.Sprintf(", version %s, %d x %d", h.text(3, 3), h.little(6, 2), h.little(8, 2))
	}},
	{0, "\xff\xd8\xff", "JPEG image data", "image/jpeg", nil},
	{8, "WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp", nil},
	{8, "WAVEfmt", "RIFF (little-endian) data, WAVE audio", "audio/x-wav", nil},
	{4, "ftyp", "ISO Media", "video/mp4", nil},
	{0, "ID3\x03", "Audio file with ID3 version 2.3.0", "audio/mpeg", nil},
	{0, "ID3\x04", "Audio file with ID3 version 2.4.0", "audio/mpeg", nil},
	{0, "wOF2\x00", "Web Open Font Format (Version 2)", "font/woff2", nil},
	{0, "%PDF-", "PDF document", "application/pdf", func(h header) string { return ", version " + h.text(5, 3) }},
	{0, "SQLite format 3\x00\x10", "SQLite 3.x database", "application/vnd.sqlite3", nil},
	{0, "SQLite format 3\x00\x20", "SQLite 3.x database", "application/vnd.sqlite3", nil},
	{0, "\x00asm\x01", "WebAssembly (wasm) binary module version 0x1 (MVP)", "application/wasm", nil},
	{0, "\x7fELF", "ELF", "application/x-executable", elfDetails},
	{0, "\xca\xfe\xba\xbe", "compiled Java class data", "application/x-java-applet", nil},
	{0, "-----BEGIN CERTIFICATE-----", "PEM certificate", "text/plain", nil},
}

func identifyFormat(head, tail []byte) (Kind, bool) {
	h := header{head, tail}
	for _, known := range formats {
		if h.text(known.offset, len(known.magic)) != known.magic {
			continue
		}
		if known.details != nil {
			known.description += known.details(h)
		}
		return Kind{Description: known.description, MIME: known.mime}, true
	}
	return Kind{}, false
}

// header reads fields of a file that may be cut short.
type header struct{ head, tail []byte }

func (h header) text(offset, length int) string {
	return string(h.head[min(offset, len(h.head)):min(offset+length, len(h.head))])
}

func (h header) little(offset, length int) (number uint64) {
	for i, b := range []byte(h.text(offset, length)) {
		number |= uint64(b) << (8 * i)
	}
	return number
}

func (h header) big(offset, length int) (number uint64) {
	for _, b := range []byte(h.text(offset, length)) {
		number = number<<8 | uint64(b)
	}
	return number
}

func gzipDetails(h header) (details string) {
	const hasExtra, hasName = 4, 8
	if h.little(3, 1)&(hasExtra|hasName) == hasName {
		name, _, _ := strings.Cut(h.text(10, 256), "\x00")
		details += `, was "` + name + `"`
	}
	if seconds := h.little(4, 4); seconds > 0 {
		details += ", last modified: " + time.Unix(int64(seconds), 0).UTC().Format(time.ANSIC)
	}
	details += map[uint64]string{2: ", max compression", 4: ", max speed"}[h.little(8, 1)]
	if h.little(9, 1) == 3 {
		details += ", from Unix"
	}
	if h.tail != nil {
		details += fmt.Sprint(", original size modulo 2^32 ", binary.LittleEndian.Uint32(h.tail))
	}
	return details
}

func pngDetails(h header) string {
	colors := map[uint64]string{0: " grayscale", 2: "/color RGB", 3: " colormap", 4: " gray+alpha", 6: "/color RGBA"}
	order := "interlaced"
	if h.big(28, 1) == 0 {
		order = "non-interlaced"
	}
	return fmt.Sprintf(", %d x %d, %d-bit%s, %s", h.big(16, 4), h.big(20, 4), h.big(24, 1), colors[h.big(25, 1)], order)
}

func elfDetails(h header) string {
	return map[uint64]string{1: " 32-bit", 2: " 64-bit"}[h.little(4, 1)] +
		map[uint64]string{1: " LSB", 2: " MSB"}[h.little(5, 1)] +
		map[uint64]string{1: " relocatable", 2: " executable", 3: " shared object", 4: " core file"}[h.little(16, 2)] +
		map[uint64]string{3: ", Intel 80386", 40: ", ARM", 62: ", x86-64", 183: ", ARM aarch64"}[h.little(18, 2)]
}
