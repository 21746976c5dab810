package index

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

// resolvedExtension names the part of the file that holds [Index.Resolved].
const resolvedExtension = "REUC"

// Conflict is the base, our and their version of a path. One that is absent is the zero Entry.
type Conflict [3]object.Entry

// Entries returns the conflict as the index holds it.
func (c Conflict) Entries() (entries []*Entry) {
	for i, version := range c {
		if version.Mode != 0 {
			entries = append(entries, &Entry{Path: version.Name, Mode: version.Mode, ID: version.ID, Stage: Base + i})
		}
	}
	return entries
}

// NoteResolved adds to Resolved the conflicts of an earlier index that are gone.
func (x *Index) NoteResolved(earlier *Index) {
	for _, path := range earlier.Unmerged() {
		if x.Has(path) && x.Find(path) == nil {
			continue
		}
		var conflict Conflict
		for _, entry := range earlier.Stages(path) {
			if entry.Stage != Merged {
				conflict[entry.Stage-Base] = entry.Version()
			}
		}
		if x.Resolved == nil {
			x.Resolved = map[string]Conflict{}
		}
		x.Resolved[path] = conflict
	}
}

// Unresolve brings a resolved conflict back, if the path had one.
func (x *Index) Unresolve(path string) {
	if conflict, ok := x.Resolved[path]; ok {
		x.Add(conflict.Entries()...)
		delete(x.Resolved, path)
	}
}

// decodeResolved reads records of a path and three octal modes, each ended by NUL, and then an ID for
// each mode that is not 0.
func decodeResolved(data []byte) (map[string]Conflict, error) {
	resolved := map[string]Conflict{}
	for len(data) > 0 {
		fields := bytes.SplitN(data, []byte{0}, 5)
		if len(fields) < 5 {
			return nil, errCorrupt
		}
		var conflict Conflict
		path := string(fields[0])
		data = fields[4]
		for i := range conflict {
			mode, err := strconv.ParseUint(string(fields[1+i]), 8, 32)
			if err != nil || mode != 0 && len(data) < len(object.ID{}) {
				return nil, errCorrupt
			}
			if mode != 0 {
				conflict[i] = object.Entry{Name: path, Mode: object.Mode(mode).Canonical(), ID: object.ID(data)}
				data = data[len(object.ID{}):]
			}
		}
		resolved[path] = conflict
	}
	return resolved, nil
}

func encodeResolved(resolved map[string]Conflict) (data []byte) {
	for _, path := range slices.Sorted(maps.Keys(resolved)) {
		data = append(append(data, path...), 0)
		for _, version := range resolved[path] {
			data = fmt.Appendf(data, "%o\x00", uint32(version.Mode))
		}
		for _, entry := range resolved[path].Entries() {
			data = append(data, entry.ID[:]...)
		}
	}
	return data
}
