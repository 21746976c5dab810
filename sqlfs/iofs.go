package sqlfs

import (
	"io"
	"io/fs"
	"path"
	"time"
)

// DirFS returns the tree at dir as package io/fs sees one. Like os.DirFS, it follows symlinks
// that lead out of dir. The Sys method of a FileInfo returns its [Attr].
func (f *FS) DirFS(dir string) fs.FS { return dirFS{f, dir} }

type dirFS struct {
	view *FS
	dir  string
}

// inDir calls do with a name's full path, and puts the name as given in its error.
func inDir[T any](d dirFS, operation, name string, do func(string) (T, error)) (result T, err error) {
	if !fs.ValidPath(name) {
		return result, pathError(operation, name, fs.ErrInvalid)
	}
	result, err = do(d.dir + "/" + name)
	return result, pathError(operation, name, withoutPath(err))
}

func (d dirFS) Open(name string) (fs.File, error) {
	file, err := inDir(d, "open", name, d.view.Open)
	if err != nil {
		return nil, err
	}
	return &ioFile{File: file, base: path.Base(name)}, nil
}

func (d dirFS) ReadFile(name string) ([]byte, error) { return inDir(d, "open", name, d.view.ReadFile) }
func (d dirFS) ReadLink(name string) (string, error) {
	return inDir(d, "readlink", name, d.view.Readlink)
}

func (d dirFS) Stat(name string) (fs.FileInfo, error) {
	attr, err := inDir(d, "stat", name, d.view.Stat)
	return describe(name, attr, err)
}

func (d dirFS) Lstat(name string) (fs.FileInfo, error) {
	attr, err := inDir(d, "lstat", name, d.view.Lstat)
	return describe(name, attr, err)
}

func (d dirFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := inDir(d, "readdir", name, d.view.ReadDir)
	return dirEntries(entries), err
}

func describe(name string, attr Attr, err error) (fs.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	return fileInfo{Entry{path.Base(name), attr}}, nil
}

func dirEntries(entries []Entry) []fs.DirEntry {
	converted := make([]fs.DirEntry, len(entries))
	for i, found := range entries {
		converted[i] = fs.FileInfoToDirEntry(fileInfo{found})
	}
	return converted
}

type fileInfo struct{ entry Entry }

func (i fileInfo) Name() string       { return i.entry.Name }
func (i fileInfo) Size() int64        { return i.entry.Size }
func (i fileInfo) Mode() fs.FileMode  { return i.entry.Mode.FileMode() }
func (i fileInfo) ModTime() time.Time { return i.entry.Mtime }
func (i fileInfo) IsDir() bool        { return i.entry.Mode.IsDir() }
func (i fileInfo) Sys() any           { return i.entry.Attr }

type ioFile struct {
	*File
	base   string
	listed string // the last name that ReadDir gave
}

func (f *ioFile) Stat() (fs.FileInfo, error) {
	attr, err := f.File.Stat()
	return describe(f.base, attr, err)
}

func (f *ioFile) ReadDir(limit int) ([]fs.DirEntry, error) {
	entries, err := inodeView{f.view}.List(f.ino, f.listed, max(limit, 0))
	if len(entries) > 0 {
		f.listed = entries[len(entries)-1].Name
	} else if err == nil && limit > 0 {
		return nil, io.EOF
	}
	return dirEntries(entries), f.fail("readdir", err)
}
