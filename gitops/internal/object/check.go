package object

import (
	"slices"
	"strconv"
	"strings"
)

// Severity is how much a Flaw counts, unless a setting says otherwise.
type Severity int

// A Notice is only ever a warning. A Warning is an error where objects are checked strictly.
const (
	Ignored Severity = iota
	Notice
	Warning
	Error
)

// Flaw is something in an object that git would not have written.
type Flaw struct {
	// Name is git's for this kind of flaw, as in the setting fsck.NAME.
	Name, Text string
	Severity   Severity
}

// Check returns the flaws of an object's own fields.
func Check(kind Type, data []byte) []Flaw {
	switch kind {
	case TypeTree:
		return checkTree(string(data))
	case TypeCommit:
		return checkCommit(string(data))
	case TypeTag:
		return checkTag(string(data))
	}
	return nil
}

// flaws holds each kind of flaw once.
type flaws []Flaw

func (f *flaws) note(found bool, severity Severity, name, text string) {
	if found && !slices.ContainsFunc(*f, func(flaw Flaw) bool { return flaw.Name == name }) {
		*f = append(*f, Flaw{name, text, severity})
	}
}

func checkTree(text string) (found flaws) {
	var previous Entry
	seen := map[string]bool{}
	for text != "" {
		head, rest, _ := strings.Cut(text, "\x00")
		digits, name, _ := strings.Cut(head, " ")
		number, err := strconv.ParseUint(digits, 8, 32)
		if err != nil || name == "" || len(rest) < len(ID{}) {
			return append(found, Flaw{"badTree", "cannot be parsed as a tree", Error})
		}
		mode := Mode(number)
		entry := Entry{Name: name, Mode: mode.Canonical()}
		text = rest[copy(entry.ID[:], rest):]
		isLink := entry.Mode == ModeSymlink
		found.note(entry.ID.IsZero(), Warning, "nullSha1", "contains entries pointing to null sha1")
		found.note(strings.Contains(name, "/"), Warning, "fullPathname", "contains full pathnames")
		found.note(name == ".", Warning, "hasDot", "contains '.'")
		found.note(name == "..", Warning, "hasDotdot", "contains '..'")
		found.note(IsDotGit(name), Warning, "hasDotgit", "contains '.git'")
		found.note(digits[0] == '0', Warning, "zeroPaddedFilemode", "contains zero-padded file modes")
		found.note(mode != entry.Mode && mode != 0o100664, Notice, "badFilemode", "contains bad file modes")
		found.note(isLink && IsDotFile(name, ".gitmodules"), Error, "gitmodulesSymlink", ".gitmodules is a symbolic link")
		found.note(isLink && IsDotFile(name, ".gitattributes"), Notice, "gitattributesSymlink", ".gitattributes is a symlink")
		found.note(isLink && IsDotFile(name, ".gitignore"), Notice, "gitignoreSymlink", ".gitignore is a symlink")
		found.note(isLink && IsDotFile(name, ".mailmap"), Notice, "mailmapSymlink", ".mailmap is a symlink")
		found.note(seen[name], Error, "duplicateEntries", "contains duplicate file entries")
		isOutOfOrder := previous.Name != name && CompareEntries(previous, entry) > 0
		found.note(isOutOfOrder, Error, "treeNotSorted", "not properly sorted")
		seen[name], previous = true, entry
	}
	return found
}

// fields is the lines of a commit's or a tag's header that have yet to be checked.
type fields []string

func (f *fields) take(key string) (value string, ok bool) {
	if len(*f) > 0 {
		value, ok = strings.CutPrefix((*f)[0], key+" ")
	}
	if ok {
		*f = (*f)[1:]
	}
	return value, ok
}

func (f *flaws) readHeader(text string) fields {
	header, _, hasBody := strings.Cut(text, "\n\n")
	at := strings.IndexByte(header, 0)
	f.note(at >= 0, Error, "nulInHeader", "unterminated header: NUL at offset "+strconv.Itoa(at))
	f.note(!hasBody && !strings.HasSuffix(text, "\n"), Error, "unterminatedHeader", "unterminated header")
	return strings.Split(header, "\n")
}

func isID(text string) bool {
	_, ok := ParseID(text)
	return ok
}

func checkCommit(text string) (found flaws) {
	header := found.readHeader(text)
	tree, ok := header.take("tree")
	found.note(!ok, Error, "missingTree", "invalid format - expected 'tree' line")
	found.note(ok && !isID(tree), Error, "badTreeSha1", "invalid 'tree' line format - bad sha1")
	for parent, ok := header.take("parent"); ok; parent, ok = header.take("parent") {
		found.note(!isID(parent), Error, "badParentSha1", "invalid 'parent' line format - bad sha1")
	}
	authors := 0
	for author, ok := header.take("author"); ok; author, ok = header.take("author") {
		authors++
		found.checkSignature(author)
	}
	found.note(authors == 0, Error, "missingAuthor", "invalid format - expected 'author' line")
	found.note(authors > 1, Error, "multipleAuthors", "invalid format - multiple 'author' lines")
	committer, ok := header.take("committer")
	found.note(!ok, Error, "missingCommitter", "invalid format - expected 'committer' line")
	if ok {
		found.checkSignature(committer)
	}
	found.note(strings.Contains(text, "\x00"), Warning, "nulInCommit", "NUL byte in the commit object body")
	return found
}

func checkTag(text string) (found flaws) {
	header := found.readHeader(text)
	target, ok := header.take("object")
	found.note(!ok, Error, "missingObject", "invalid format - expected 'object' line")
	found.note(ok && !isID(target), Error, "badObjectSha1", "invalid 'object' line format - bad sha1")
	kind, ok := header.take("type")
	_, known := ParseType(kind)
	found.note(!ok, Error, "missingTypeEntry", "invalid format - expected 'type' line")
	found.note(ok && !known, Error, "badType", "invalid 'type' value")
	_, ok = header.take("tag")
	found.note(!ok, Error, "missingTagEntry", "invalid format - expected 'tag' line")
	tagger, ok := header.take("tagger")
	found.note(!ok, Notice, "missingTaggerEntry", "invalid format - expected 'tagger' line")
	if ok {
		found.checkSignature(tagger)
	}
	return found
}

// checkSignature notes the first flaw of "Name <email> seconds +hhmm".
func (f *flaws) checkSignature(text string) {
	name, rest, opened := strings.Cut(text, "<")
	email, rest, closed := strings.Cut(rest, ">")
	stamp, spaced := strings.CutPrefix(rest, " ")
	seconds, zone, zoned := strings.Cut(stamp, " ")
	isDigits := func(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
	_, overflow := strconv.ParseInt(seconds, 10, 64)
	for _, rule := range [...]struct {
		broken     bool
		name, text string
	}{
		{opened && name == "", "missingNameBeforeEmail", "missing space before email"},
		{strings.Contains(name, ">"), "badName", "bad name"},
		{!opened, "missingEmail", "missing email"},
		{!strings.HasSuffix(name, " "), "missingSpaceBeforeEmail", "missing space before email"},
		{!closed || strings.Contains(email, "<"), "badEmail", "bad email"},
		{!spaced, "missingSpaceBeforeDate", "missing space before date"},
		{len(seconds) > 1 && seconds[0] == '0', "zeroPaddedDate", "zero-padded date"},
		{!isDigits(seconds) || !zoned, "badDate", "bad date"},
		{overflow != nil, "badDateOverflow", "date causes integer overflow"},
		{len(zone) != 5 || zone[0] != '+' && zone[0] != '-' || !isDigits(zone[1:]), "badTimezone", "bad time zone"},
	} {
		if rule.broken {
			f.note(true, Error, rule.name, "invalid author/committer line - "+rule.text)
			return
		}
	}
}
