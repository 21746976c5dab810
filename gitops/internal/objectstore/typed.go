package objectstore

import (
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// MaxTreeDepth is how deep trees may nest: no longer path can be stored.
const MaxTreeDepth = 2048

func (s *Store) readAs(id object.ID, want object.Type) []byte {
	kind, data := s.Read(id)
	if kind != want {
		fatal.Stopf("object %s is a %s, not a %s", id, kind, want)
	}
	return data
}

func checkParsed(id object.ID, err error) {
	if err != nil {
		fatal.Stopf("object %s is corrupt: %w", id, err)
	}
}

// Blob returns a file's content. The zero ID has none.
func (s *Store) Blob(id object.ID) []byte {
	if id.IsZero() || id == object.EmptyBlob {
		return nil
	}
	return s.readAs(id, object.TypeBlob)
}

// Commit returns a parsed commit. At the boundary of a shallow clone it has no parents.
func (s *Store) Commit(id object.ID) *object.Commit {
	if commit, ok := s.commits.get(id); ok {
		return commit
	}
	data := s.readAs(id, object.TypeCommit)
	commit, err := object.ParseCommit(id, data)
	checkParsed(id, err)
	if parents, ok := s.graft(id); ok {
		commit.Parents = parents
	}
	if s.IsShallow(id) {
		commit.Parents = nil
	}
	s.commits.put(id, commit, len(data))
	return commit
}

// TreeOf returns a commit's tree, and the empty tree for the zero ID.
func (s *Store) TreeOf(commit object.ID) object.ID {
	if commit.IsZero() {
		return object.EmptyTree
	}
	return s.Commit(commit).Tree
}

// Tree returns a parsed tree, which must not be changed. The zero ID is an empty one.
func (s *Store) Tree(id object.ID) object.Tree {
	if tree, ok := s.trees.get(id); ok || id.IsZero() {
		return tree
	}
	data := s.readAs(id, object.TypeTree)
	tree, err := object.ParseTree(data)
	checkParsed(id, err)
	s.trees.put(id, tree, 2*len(data))
	return tree
}

// Tag returns a parsed annotated tag.
func (s *Store) Tag(id object.ID) *object.Tag {
	tag, err := object.ParseTag(id, s.readAs(id, object.TypeTag))
	checkParsed(id, err)
	return tag
}

// Peel follows tags, and a commit to its tree, until it meets an object of the wanted type.
// A zero type wants the first that is not a tag.
func (s *Store) Peel(id object.ID, want object.Type) (object.ID, bool) {
	for range MaxTreeDepth {
		switch kind, _ := s.Info(id); {
		case kind == want, want == 0 && kind != object.TypeTag:
			return id, true
		case kind == object.TypeTag:
			id = s.Tag(id).Target
		case kind == object.TypeCommit && want == object.TypeTree:
			return s.Commit(id).Tree, true
		default:
			return id, false
		}
	}
	return id, false
}

// Lookup returns the entry at a path in a tree. The path "" is the tree itself.
func (s *Store) Lookup(tree object.ID, path string) (entry object.Entry, ok bool) {
	entry = object.Entry{Mode: object.ModeTree, ID: tree}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if entry.Mode != object.ModeTree {
			return object.Entry{}, false
		}
		if entry, ok = s.Tree(entry.ID).Find(name); !ok {
			return entry, false
		}
	}
	return entry, true
}

// Walk shows visit each entry below a tree, in the index's order and named by its whole path.
// It enters a subtree if visit returns true for it.
func (s *Store) Walk(tree object.ID, visit func(entry object.Entry) bool) { s.walk(tree, "", 0, visit) }

func (s *Store) walk(tree object.ID, prefix string, depth int, visit func(entry object.Entry) bool) {
	if depth > MaxTreeDepth {
		fatal.Stopf("tree %s is nested past the limit of %d levels", tree, MaxTreeDepth)
	}
	for _, entry := range s.Tree(tree) {
		entry.Name = prefix + entry.Name
		if visit(entry) && entry.Mode == object.ModeTree {
			s.walk(entry.ID, entry.Name+"/", depth+1, visit)
		}
	}
}

// Files returns all below a tree but its subtrees, as Walk names and orders them.
func (s *Store) Files(tree object.ID) (files []object.Entry) {
	s.Walk(tree, func(entry object.Entry) bool {
		if entry.Mode != object.ModeTree {
			files = append(files, entry)
		}
		return true
	})
	return files
}
