package archive

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// The systems that an archive may say a member was made on.
const (
	dosSystem  = 0
	ntfsSystem = 11
	vfatSystem = 14
)

func madeOnWindows(member *zip.File) bool {
	system := member.CreatorVersion >> 8
	return system == dosSystem || system == ntfsSystem || system == vfatSystem
}

// decodeName puts a member's name in UTF-8, if the archive says how.
func decodeName(member *zip.File) {
	if name, found := unicodeName(member); found {
		member.Name = name
	} else if madeOnWindows(member) && !utf8.ValidString(member.Name) {
		member.Name, _ = charmap.CodePage437.NewDecoder().String(member.Name) // every byte has a character
	}
}

// unicodeName reads Info-ZIP's extra field, which counts only while its checksum is the plain name's.
func unicodeName(member *zip.File) (string, bool) {
	const fieldID, version, headSize, nameStart = 0x7075, 1, 4, 5
	for extra := member.Extra; len(extra) >= headSize; {
		id, end := binary.LittleEndian.Uint16(extra), headSize+int(binary.LittleEndian.Uint16(extra[2:]))
		if end > len(extra) {
			break
		}
		field := extra[headSize:end]
		if id == fieldID && len(field) > nameStart && field[0] == version && utf8.Valid(field[nameStart:]) &&
			binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(member.Name)) {
			return string(field[nameStart:]), true
		}
		extra = extra[end:]
	}
	return "", false
}

// repairName gives a member that is to be extracted slashes for backslashes, and no control characters.
func (u *unzipRun) repairName(member *zip.File) {
	if madeOnWindows(member) && strings.Contains(member.Name, `\`) && !strings.Contains(member.Name, "/") {
		member.Name = strings.ReplaceAll(member.Name, `\`, "/")
		if !u.sawBackslashes {
			u.sawBackslashes = true
			u.warn(unzipWarning, "warning:  %s appears to use backslashes as path separators\n", u.archive)
		}
	}
	var kept []byte
	for _, c := range []byte(member.Name) {
		if c >= ' ' && c != 0x7f {
			kept = append(kept, c)
		}
	}
	member.Name = string(kept)
}
