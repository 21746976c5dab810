package api

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var promise = flag.String("promise", "", "add the exported names whose lines match this `regexp` to go.txt")

func TestThePromisedGoAPIIsKept(t *testing.T) {
	promised := readLines("go.txt")
	current := exported()
	wantKept(t, promised, current)
	if *promise == "" || t.Failed() {
		return
	}
	chosen := must(regexp.Compile(*promise))
	for _, line := range current {
		if chosen.MatchString(line) {
			promised = append(promised, line)
		}
	}
	slices.Sort(promised)
	writeLines("go.txt", slices.Compact(promised))
}

var (
	// A line of go.txt is its package, a method's or a field's type, the name, and the rest.
	declaration = regexp.MustCompile(
		`^(\w+): (?:func \(\*?(\w+)\) |type (\w+) struct, (?:embedded \*?(?:\w+\.)?)?|func |type |const |var )(\w+)(.*)`)
	// typeName matches a type in the rest of such a line, but not the name of an interface's method.
	typeName = regexp.MustCompile(`(?:\b(\w+)\.)?\b([A-Z]\w+)\b(?:[^(]|$)`)
	// quotedName matches `Exec`, `FS()`, `Options.Buckets`, `*fs.PathError` and `mount`.
	quotedName = regexp.MustCompile("`\\*?([A-Za-z]\\w*(?:\\.[A-Z]\\w*)*)(?:\\(\\))?`")
	// qualifiedName matches computerfs.Open, as an example has it.
	qualifiedName = regexp.MustCompile(`\b[a-z]+\.[A-Z]\w*`)
)

// namesIn returns each way to name what the lines declare: with and without the package, and for a
// member, with and without its type. A package's own name is among them.
func namesIn(lines []string) map[string]bool {
	names := map[string]bool{}
	for _, line := range lines {
		parts := declaration.FindStringSubmatch(line)
		inPackage := strings.TrimPrefix(parts[2]+parts[3]+"."+parts[4], ".")
		for _, name := range []string{parts[1], parts[4], inPackage, parts[1] + "." + inPackage} {
			names[name] = true
		}
	}
	return names
}

// isOurs tells a name in this module from one such as syscall.Errno.
func isOurs(name string, exportedNames map[string]bool) bool {
	first, _, _ := strings.Cut(name, ".")
	return first != strings.ToLower(first) || exportedNames[first]
}

func TestTheManualNamesOnlyWhatIsPromised(t *testing.T) {
	manual := string(must(os.ReadFile("../docs/go.md")))
	names := qualifiedName.FindAllString(manual, -1)
	for _, match := range quotedName.FindAllStringSubmatch(manual, -1) {
		names = append(names, match[1])
	}
	if !slices.Contains(names, "computerfs.Open") || !slices.Contains(names, "Options.Buckets") {
		t.Fatalf("the manual's names were not found: %q", names)
	}
	promised := namesIn(readLines("go.txt"))
	all := namesIn(exported())
	for _, name := range names {
		if isOurs(name, all) && !promised[name] {
			t.Errorf("docs/go.md names %s, which go.txt does not promise", name)
		}
	}
}

func TestEachTypeThatAPromiseUsesIsPromised(t *testing.T) {
	lines := readLines("go.txt")
	promised := namesIn(lines)
	all := namesIn(exported())
	for _, line := range lines {
		parts := declaration.FindStringSubmatch(line)
		for _, match := range typeName.FindAllStringSubmatch(parts[5], -1) {
			name := cmp.Or(match[1], parts[1]) + "." + match[2]
			if isOurs(name, all) && !promised[name] {
				t.Errorf("%s is not promised, but this needs it: %s", name, line)
			}
		}
	}
}
