package engine

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// uriOptions are what a file: URI asks for.
type uriOptions struct{ readOnly, mustExist, inMemory, immutable bool }

// parseURI returns the path that a database's name stands for.
func parseURI(name string) (path string, options uriOptions, err error) {
	rest, isURI := strings.CutPrefix(name, "file:")
	if !isURI {
		return name, options, nil
	}
	rest, _, _ = strings.Cut(rest, "#")
	path, query, _ := strings.Cut(rest, "?")
	if rest, hasAuthority := strings.CutPrefix(path, "//"); hasAuthority {
		authority, _, _ := strings.Cut(rest, "/")
		if authority != "" && authority != "localhost" {
			return "", options, fmt.Errorf("invalid uri authority: %s", authority)
		}
		path = rest[len(authority):]
	}
	path = unescape(path)
	options.inMemory = path == ":memory:"
	for parameter := range strings.SplitSeq(query, "&") {
		switch parameter = unescape(parameter); parameter {
		case "", "mode=rwc", "immutable=0", "cache=private", "cache=shared":
		case "mode=ro":
			options.readOnly = true
		case "mode=rw":
			options.mustExist = true
		case "mode=memory":
			options.inMemory = true
		case "immutable=1", "immutable=true":
			options.readOnly = true
			options.immutable = true
		default:
			return "", options, fmt.Errorf("the URI parameter %s is not supported", parameter)
		}
	}
	return path, options, nil
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	text, _, _ = strings.Cut(text, "\x00")
	return text
}

// checkURIsAreOff fails if the program has had SQLite read URIs on every connection. ATTACH could then
// choose the host's VFS.
func checkURIsAreOff(tls *libc.TLS) error {
	// The flag keeps this in memory whatever its name. Only as a URI is the name at fault.
	handle, code := openDatabase(tls, "file:?vfs=none", lib.SQLITE_OPEN_READWRITE|lib.SQLITE_OPEN_MEMORY, 0)
	lib.Xsqlite3_close(tls, handle)
	if code != lib.SQLITE_OK {
		return errors.New("not available in a program that sets SQLITE_CONFIG_URI")
	}
	return nil
}
