// Package datetime prints and reads dates as GNU date does. It never asks the host for a zone.
package datetime

import (
	"archive/zip"
	_ "embed"
	"encoding/binary"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/computerfs/computerfs/internal/pure/ascii"
)

// zoneArchive is the IANA time zone database, which is in the public domain.
// To update it, copy $(go env GOROOT)/lib/time/zoneinfo.zip.
//
//go:embed zoneinfo.zip
var zoneArchive string

var zoneFiles = sync.OnceValue(func() fs.FS {
	archive, err := zip.NewReader(strings.NewReader(zoneArchive), int64(len(zoneArchive)))
	if err != nil {
		panic(err)
	}
	return archive
})

// ZoneFiles returns the database, as /usr/share/zoneinfo has it.
func ZoneFiles() fs.FS { return zoneFiles() }

// namedZones holds a *time.Location for each name that has been read from the database.
var namedZones sync.Map

// Zone returns the zone that a value of TZ stands for: a name such as Europe/Paris, or a POSIX
// rule such as EST5EDT. As in the C library, anything else is UTC under another name.
func Zone(tz string) *time.Location {
	tz = strings.TrimPrefix(strings.TrimPrefix(tz, ":"), "/usr/share/zoneinfo/")
	if tz == "" || tz == "UTC" || tz == "/etc/localtime" {
		return time.UTC
	}
	if zone, ok := namedZones.Load(tz); ok {
		return zone.(*time.Location)
	}
	data, err := fs.ReadFile(zoneFiles(), tz)
	named := err == nil
	if !named {
		data = ruleFile(tz)
	}
	zone, err := time.LoadLocationFromTZData(tz, data)
	if err != nil {
		return time.UTC
	}
	if named {
		namedZones.Store(tz, zone)
	}
	return zone
}

// ruleFile wraps a POSIX rule as a TZif file with no transitions (RFC 8536), since package time
// reads such rules only as a file's footer.
func ruleFile(rule string) []byte {
	name := rule[:span(rule, ascii.IsLetter)]
	var block []byte
	block = append(block, "TZif2"...)
	block = append(block, make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(block, 1)
	block = binary.BigEndian.AppendUint32(block, uint32(len(name)+1))
	block = append(block, make([]byte, 6)...)
	block = append(block, name+"\x00"...)
	return append(append(block, block...), "\n"+rule+"\n"...)
}
