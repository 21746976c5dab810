// Package api holds what a release promises to keep: the Go API that the manual shows, the flags and
// the routes. A line may be added to its files. None may change or go.
package api

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/programtest"
)

var update = flag.Bool("update", false, "add the new flags and routes to the recorded files")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readLines(path string) []string {
	return strings.FieldsFunc(string(must(os.ReadFile(path))), func(r rune) bool { return r == '\n' })
}

func writeLines(path string, lines []string) {
	must(0, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
}

func wantKept(t *testing.T, promised, current []string) {
	for _, line := range promised {
		if !slices.Contains(current, line) {
			t.Errorf("this was promised, and has changed or gone: %s", line)
		}
	}
}

// compare is for the lists in which everything is promised.
func compare(t *testing.T, path string, current []string) {
	slices.Sort(current)
	current = slices.Compact(current)
	recorded := readLines(path)
	wantKept(t, recorded, current)
	if *update && !t.Failed() {
		writeLines(path, current)
		return
	}
	for _, line := range current {
		if !slices.Contains(recorded, line) {
			t.Errorf("this is new, and would be promised for good (-update records it): %s", line)
		}
	}
}

func TestTheFlagsAreAsRecorded(t *testing.T) {
	dir := t.TempDir()
	must(programtest.Build(dir, "computerfs"))
	must(programtest.Build(dir, "computerfsd"))
	compare(t, "flags.txt", append(flagsOf(dir, "computerfs"), flagsOf(dir, "computerfsd")...))
}

var (
	flagLine    = regexp.MustCompile(`(?m)^ +(-\w, )?--[\w-]+( \S)?`)
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+) `)
)

func flagsOf(dir string, words ...string) []string {
	name := strings.Join(words, " ")
	lines := []string{name}
	help := string(must(exec.Command(filepath.Join(dir, words[0]), append(words[1:], "--help")...).Output()))
	for section := range strings.SplitSeq(help, "\n\n") {
		switch title, _, _ := strings.Cut(section, "\n"); title {
		case "Flags:":
			for _, match := range flagLine.FindAllStringSubmatch(section, -1) {
				spelling := strings.TrimSpace(match[0])
				if match[2] != "" {
					spelling = strings.TrimSuffix(spelling, match[2]) + " VALUE"
				}
				lines = append(lines, name+" "+spelling)
			}
		case "Subcommands:":
			for _, match := range commandLine.FindAllStringSubmatch(section, -1) {
				lines = append(lines, flagsOf(dir, append(slices.Clone(words), match[1])...)...)
			}
		}
	}
	return lines
}

// The server's own tests hold its description to its routes.
func TestTheRoutesAreAsRecorded(t *testing.T) {
	type parameter struct {
		Name, In string
		Ref      string `json:"$ref"`
	}
	var document struct {
		Paths      map[string]map[string]struct{ Parameters []parameter }
		Components struct {
			Parameters map[string]parameter
			Schemas    map[string]struct{ Properties map[string]any }
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile("../cmd/computerfsd/internal/server/openapi.json")), &document))
	var lines []string
	for path, methods := range document.Paths {
		for method, operation := range methods {
			route := strings.ToUpper(method) + " " + path
			lines = append(lines, route)
			for _, parameter := range operation.Parameters {
				if parameter = cmp.Or(document.Components.Parameters[filepath.Base(parameter.Ref)], parameter); parameter.In == "query" {
					lines = append(lines, route+"?"+parameter.Name)
				}
			}
		}
	}
	for name, schema := range document.Components.Schemas {
		for property := range schema.Properties {
			lines = append(lines, "field "+name+"."+property)
		}
	}
	compare(t, "routes.txt", lines)
}
