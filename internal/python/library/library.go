// Package library makes the embedded Python's standard library from Pyodide's.
//
// The folder source is laid over it. Its package _computerfs gives Python what emscripten's C library
// lacks, and the rest are modules that Pyodide leaves out. The standard modules are changed only by a
// line at their end, so tracebacks through them keep their numbers.
package library

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

//go:embed source/*.py source/*/*.py
var source embed.FS

// lastLines has the line that is added to each of some modules.
var lastLines = map[string]string{
	// This is the first that any interpreter imports from a file, whatever its options.
	"encodings/__init__.py": `__import__("_computerfs").adapt()`,

	"asyncio/selector_events.py": `__import__("_computerfs.event_loop").event_loop.adapt(BaseSelectorEventLoop)`,
	"hashlib.py":                 `from _computerfs.key_derivation import pbkdf2_hmac`,
	"multiprocessing/process.py": `BaseProcess.start = __import__("_computerfs").missing.fork`,
	"socket.py":                  `from _computerfs.processes import gethostname`,
	"signal.py":                  `from _computerfs.signals import *`,
	"subprocess.py":              `from _computerfs.subprocesses import fork_exec as _fork_exec`,
	"zoneinfo/_common.py":        `from _computerfs.zones import load_tzdata`,
}

// The module of build settings is named after sys.platform.
const (
	oldSettings = "_sysconfigdata__emscripten_wasm32-emscripten.py"
	newSettings = "_sysconfigdata__linux_wasm32-emscripten.py"
)

// Files returns the library's files, by name.
func Files(pyodide fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{"lib-dynload/README.txt": []byte("Python finds its prefix by this directory.\n")}
	err := eachFile(pyodide, ".", func(name string, content []byte) {
		// Those two are the bridge to JavaScript.
		if !strings.HasPrefix(name, "pyodide/") && !strings.HasPrefix(name, "_pyodide/") {
			files[name] = content
		}
	})
	if err != nil {
		return nil, err
	}
	for name, line := range lastLines {
		if files[name] == nil {
			return nil, fmt.Errorf("the standard library has no %s", name)
		}
		files[name] = fmt.Appendf(files[name], "\n%s\n", line)
	}
	files[newSettings] = files[oldSettings]
	delete(files, oldSettings)
	return files, eachFile(source, "source", func(name string, content []byte) {
		files[strings.TrimPrefix(name, "source/")] = content
	})
}

// Fingerprint changes when what is added to the library does.
func Fingerprint() []byte {
	sum := sha256.New()
	fmt.Fprint(sum, lastLines)
	_ = eachFile(source, "source", func(name string, content []byte) { // it is in memory
		fmt.Fprintln(sum, name, len(content))
		sum.Write(content)
	})
	return sum.Sum(nil)
}

func eachFile(tree fs.FS, root string, visit func(name string, content []byte)) error {
	return fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		visit(path.Clean(name), content)
		return err
	})
}
