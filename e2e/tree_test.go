package e2e

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree is a plain copy of a directory, by relative path.
type tree map[string]node

type node struct {
	mode fs.FileMode
	// content is a file's bytes, or a symlink's target.
	content string
}

func (n node) String() string {
	return fmt.Sprintf("%v, %d bytes, %.40q", n.mode, len(n.content), n.content)
}

// tree returns /workspace as a script sees it.
func (w *workspace) tree() tree {
	w.t.Helper()
	files := tree{}
	for archive := tar.NewReader(strings.NewReader(w.exec("tar -cf - ."))); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			delete(files, ".")
			return files
		}
		must(w.t, err)
		content, err := io.ReadAll(archive)
		must(w.t, err)
		files[path.Clean(header.Name)] = node{header.FileInfo().Mode(), string(content) + header.Linkname}
	}
}

func readTree(dir string) (tree, error) {
	files := tree{}
	return files, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err != nil || name == dir {
			return err
		}
		found := node{mode: info.Mode()}
		if info.Mode().IsRegular() {
			var content []byte
			content, err = os.ReadFile(name)
			found.content = string(content)
		} else if !info.IsDir() {
			found.content, err = os.Readlink(name)
		}
		files[name[len(dir)+1:]] = found
		return err
	})
}

func hostTree(t testing.TB, dir string) tree {
	t.Helper()
	files, err := readTree(dir)
	must(t, err)
	return files
}

// plant makes dir hold just this tree.
func (files tree) plant(t testing.TB, dir string) {
	t.Helper()
	must(t, errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch planted, target := files[name], filepath.Join(dir, name); {
		case planted.mode.IsDir():
			must(t, os.Mkdir(target, planted.mode))
		case planted.mode.IsRegular():
			must(t, os.WriteFile(target, []byte(planted.content), planted.mode))
		default:
			must(t, os.Symlink(planted.content, target))
		}
	}
}

// differences lists the paths at which two trees differ.
func (files tree) differences(other tree) (names []string) {
	both := maps.Clone(files)
	maps.Copy(both, other)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if files[name] != other[name] {
			names = append(names, name)
		}
	}
	return names
}

func wantTree(t testing.TB, what string, got, want tree) {
	t.Helper()
	if names := got.differences(want); len(names) > 0 {
		t.Fatalf("%s: %d paths differ; %s is\n%v, want\n%v", what, len(names), names[0], got[names[0]], want[names[0]])
	}
}

// noise is endless bytes that share no chunk with those of another key.
func noise(key string) io.Reader {
	var state [32]byte
	copy(state[:], key)
	return rand.NewChaCha8(state)
}

func noiseOf(key string, size int) []byte {
	content := make([]byte, size)
	_, _ = io.ReadFull(noise(key), content) // noise has no end
	return content
}

// sequence is what seq prints.
func sequence(first, last int) string {
	var text []byte
	for n := first; n <= last; n++ {
		text = fmt.Appendln(text, n)
	}
	return string(text)
}
