package runtimes

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/internal/python/library"
)

const libraryName = "library"

// compileScript has two interpreters compile the sources that a file lists, into the workspace.
const compileScript = `set -e
python3 -S -m _computerfs.precompile 0 2 </workspace/sources & first=$!
python3 -S -m _computerfs.precompile 1 2 </workspace/sources
wait $first`

// installLibrary writes the standard library, with its bytecode.
func (i *installation) installLibrary(tarball []byte, draft *build) error {
	packed, err := unpack(tarball, "python_stdlib.zip")
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	files, err := library.Files(archive)
	if err != nil {
		return err
	}
	var sources []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := i.writeLibraryFile(name, files[name]); err != nil {
			return err
		}
		if path.Ext(name) == ".py" && !i.shareBytecode(name, files[name]) {
			sources = append(sources, name)
		}
	}
	if err := i.scratch.WriteFile("/workspace/sources", []byte(strings.Join(sources, "\n")), 0o644); err != nil {
		return err
	}
	if err := i.run(draft, compileScript); err != nil {
		return err
	}
	for _, name := range sources {
		bytecode, err := i.scratch.ReadFile("/workspace/compiled/" + name)
		if err := errors.Join(err, i.writeLibraryFile(bytecodeName(name), bytecode)); err != nil {
			return err
		}
	}
	return nil
}

func bytecodeName(source string) string {
	directory, file := path.Split(source)
	return directory + "__pycache__/" + strings.TrimSuffix(file, ".py") + ".cpython-314.pyc"
}

func (i *installation) writeLibraryFile(name string, content []byte) error {
	if !fs.ValidPath(name) {
		return &fs.PathError{Op: "write", Path: name, Err: fs.ErrInvalid}
	}
	name = filepath.Join(i.partial, libraryName, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o644)
}

// shareBytecode takes a source's bytecode from an earlier build, and reports whether any has it.
func (i *installation) shareBytecode(name string, source []byte) bool {
	bytecode := filepath.Join(libraryName, bytecodeName(name))
	target := filepath.Join(i.partial, bytecode)
	for _, earlier := range i.earlier {
		if old, err := os.ReadFile(filepath.Join(earlier, libraryName, name)); err == nil && bytes.Equal(old, source) {
			return os.MkdirAll(filepath.Dir(target), 0o755) == nil && os.Link(filepath.Join(earlier, bytecode), target) == nil
		}
	}
	return false
}
