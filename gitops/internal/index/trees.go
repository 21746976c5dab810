package index

import (
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

// BuildTrees encodes the trees of the merged entries, deepest first, and returns the top one's
// name. It asks name for the name of each, giving its directory and content, which name must not keep.
func (x *Index) BuildTrees(name func(dir string, data []byte) object.ID) object.ID {
	builder := treeBuilder{left: x.Entries, name: name}
	return builder.build("")
}

type treeBuilder struct {
	left []*Entry
	name func(dir string, data []byte) object.ID
	// data holds the unfinished trees, outermost first.
	data []byte
}

// build consumes the entries that start with prefix.
func (b *treeBuilder) build(prefix string) object.ID {
	start := len(b.data)
	for len(b.left) > 0 && strings.HasPrefix(b.left[0].Path, prefix) {
		first := b.left[0]
		switch base, _, isDir := strings.Cut(first.Path[len(prefix):], "/"); {
		case first.Stage != Merged || first.IntentToAdd:
			b.left = b.left[1:]
		case isDir:
			id := b.build(first.Path[:len(prefix)+len(base)+1])
			b.data = object.Entry{Name: base, Mode: object.ModeTree, ID: id}.AppendTo(b.data)
		default:
			b.data, b.left = object.Entry{Name: base, Mode: first.Mode, ID: first.ID}.AppendTo(b.data), b.left[1:]
		}
	}
	id := b.name(strings.TrimSuffix(prefix, "/"), b.data[start:])
	b.data = b.data[:start]
	return id
}

// TreeIDs returns the name that each directory's tree would have, with "" for the top.
// A comparison with a commit need not read the trees that are equal.
func (x *Index) TreeIDs() map[string]object.ID {
	ids := map[string]object.ID{}
	x.BuildTrees(func(dir string, data []byte) object.ID {
		ids[dir] = object.Hash(object.TypeTree, data)
		return ids[dir]
	})
	return ids
}
