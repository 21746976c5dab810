package gitconfig

import (
	"slices"
	"strings"
)

// File is the text of a configuration file that is being edited.
type File struct {
	text, name string
	// err is set if an edit has left text that the next one could not read.
	err error
}

// NewFile starts to edit a text, which must be valid. The name is for errors.
func NewFile(text []byte, name string) (*File, error) {
	file := &File{text: string(text), name: name}
	file.items()
	return file, file.err
}

// Bytes returns the edited text.
func (f *File) Bytes() ([]byte, error) { return []byte(f.text), f.err }

func (f *File) items() []item {
	items, err := parseItems(f.text, f.name)
	if err != nil {
		f.err = err
	}
	return items
}

func (f *File) splice(start, end int, lines string) {
	if start > 0 && f.text[start-1] != '\n' {
		start, lines = len(strings.TrimRight(f.text[:start], " \t")), "\n"+lines
	}
	f.text = f.text[:start] + lines + f.text[end:]
}

// Filter chooses among the values of a key. A nil Filter takes all.
type Filter func(value string) bool

func (f *File) find(key string, filter Filter) []item {
	key = Canonical(key)
	return slices.DeleteFunc(f.items(), func(i item) bool { return i.Key != key || filter != nil && !filter(i.Value) })
}

// Count returns how many values of a key pass the filter.
func (f *File) Count(key string, filter Filter) int { return len(f.find(key, filter)) }

// Set makes value the only one of a key.
func (f *File) Set(key, value string) { f.Replace(key, value, nil) }

// Replace puts one value in the place of all that pass the filter, or adds it if none does.
func (f *File) Replace(key, value string, filter Filter) {
	found := f.find(key, filter)
	if len(found) == 0 {
		f.Add(key, value)
	}
	line := settingLine(key, value)
	for _, old := range slices.Backward(found) {
		f.splice(old.start, old.end, line)
		line = ""
	}
}

// Add adds a value at the end of the key's section.
func (f *File) Add(key, value string) {
	section := key[:strings.LastIndexByte(key, '.')]
	for _, last := range slices.Backward(f.items()) {
		if last.section == canonicalSection(section) {
			f.splice(last.end, last.end, settingLine(key, value))
			return
		}
	}
	f.splice(len(f.text), len(f.text), headerLine(section)+settingLine(key, value))
}

// Unset removes the values that pass the filter, and a section that is left with not even a comment.
func (f *File) Unset(key string, filter Filter) {
	for _, old := range slices.Backward(f.find(key, filter)) {
		f.splice(old.start, old.end, "")
		for _, header := range f.items() {
			rest := strings.TrimSpace(f.text[header.end:])
			if header.Key == "" && header.end == old.start && (rest == "" || rest[0] == '[') {
				f.splice(header.start, header.end, "")
				break
			}
		}
	}
}

// Keep removes each setting that keep refuses, in one pass. Section headers and lines of comment stay.
func (f *File) Keep(keep func(Setting) bool) {
	var kept []byte
	from := 0
	for _, old := range f.items() {
		if old.Key == "" || keep(old.Setting) {
			continue
		}
		kept = append(kept, f.text[from:old.start]...)
		if len(kept) > 0 && kept[len(kept)-1] != '\n' {
			kept = append(kept, '\n')
		}
		from = old.end
	}
	f.text = string(kept) + f.text[from:]
}

// RenameSection renames "section" or "section.subsection", and reports whether it was there.
func (f *File) RenameSection(from, to string) (found bool) {
	for _, header := range slices.Backward(f.items()) {
		if header.Key == "" && header.section == canonicalSection(from) {
			f.splice(header.start, header.end, headerLine(to))
			found = true
		}
	}
	return found
}

// CopySection repeats each part of a section, comments included, under another name.
func (f *File) CopySection(from, to string) {
	end := len(f.text)
	for _, header := range slices.Backward(f.items()) {
		if header.Key != "" {
			continue
		}
		if header.section == canonicalSection(from) {
			f.splice(end, end, headerLine(to)+f.text[header.end:end])
		}
		end = header.start
	}
}

// RemoveSection removes a section with all in it, and reports whether it was there.
func (f *File) RemoveSection(section string) (found bool) {
	end := len(f.text)
	for _, header := range slices.Backward(f.items()) {
		if header.Key != "" {
			continue
		}
		if header.section == canonicalSection(section) {
			f.splice(header.start, end, "")
			found = true
		}
		end = header.start
	}
	return found
}

func canonicalSection(section string) string { return strings.TrimSuffix(Canonical(section+"."), ".") }

func headerLine(section string) string {
	name, subsection, ok := strings.Cut(section, ".")
	if !ok {
		return "[" + name + "]\n"
	}
	return "[" + name + ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(subsection) + "\"]\n"
}

func settingLine(key, value string) string {
	written := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\t", `\t`).Replace(value)
	if strings.Trim(value, " ") != value || strings.ContainsAny(value, "#;\r") {
		written = `"` + written + `"`
	}
	_, _, name := SplitKey(key)
	return "\t" + name + " = " + written + "\n"
}
