// Package api holds what a release promises to keep: the exported Go API, the flags and the routes.
// A line may be added to its files, by running the tests with -update. None may change or go.
package api

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to the recorded files")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compare(t *testing.T, path string, current []string) {
	slices.Sort(current)
	current = slices.Compact(current)
	recorded := strings.FieldsFunc(string(must(os.ReadFile(path))), func(r rune) bool { return r == '\n' })
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("this was promised, and is gone: %s", line)
		}
	}
	if *update && !t.Failed() {
		must(0, os.WriteFile(path, []byte(strings.Join(current, "\n")+"\n"), 0o644))
		return
	}
	for _, line := range current {
		if !slices.Contains(recorded, line) {
			t.Errorf("this is new, and would be promised for good (-update records it): %s", line)
		}
	}
}

func TestTheGoAPIIsAsRecorded(t *testing.T) {
	var lines []string
	must(0, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if entry.IsDir() && slices.Contains([]string{"internal", "cmd", "testdata", "adapters", ".git"}, entry.Name()) {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			file := must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
			ast.FileExports(file)
			for _, declaration := range file.Decls {
				for _, line := range describe(declaration) {
					lines = append(lines, file.Name.Name+": "+line)
				}
			}
		}
		return err
	}))
	compare(t, "go.txt", lines)
}

func describe(declaration ast.Decl) (lines []string) {
	if function, ok := declaration.(*ast.FuncDecl); ok {
		name := function.Name.Name
		if function.Recv != nil {
			receiver := types.ExprString(function.Recv.List[0].Type)
			if !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				return nil
			}
			name = "(" + receiver + ") " + name
		}
		return []string{"func " + name + strings.TrimPrefix(typeOf(function.Type), "func")}
	}
	group := declaration.(*ast.GenDecl)
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				lines = append(lines, group.Tok.String()+" "+name.Name)
			}
		case *ast.TypeSpec:
			lines = append(lines, describeType(spec)...)
		}
	}
	return lines
}

// describeType gives a struct a line for each field, since a field may be added.
func describeType(spec *ast.TypeSpec) []string {
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{"type " + spec.Name.Name + " " + typeOf(spec.Type)}
	}
	lines := []string{"type " + spec.Name.Name + " struct"}
	for _, field := range structure.Fields.List {
		rest, names := typeOf(field.Type), field.Names
		if field.Tag != nil {
			rest += " " + field.Tag.Value
		}
		if names == nil {
			names = []*ast.Ident{{Name: "embedded"}}
		}
		for _, name := range names {
			lines = append(lines, fmt.Sprintf("%s, %s %s", lines[0], name.Name, rest))
		}
	}
	return lines
}

// typeOf prints a type without the names of parameters, which may change.
func typeOf(expression ast.Expr) string {
	ast.Inspect(expression, func(node ast.Node) bool {
		if function, ok := node.(*ast.FuncType); ok {
			for _, list := range []*ast.FieldList{function.Params, function.Results} {
				if list == nil {
					continue
				}
				var fields []*ast.Field
				for _, field := range list.List {
					fields = append(fields, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
				}
				list.List = fields
			}
		}
		return true
	})
	return types.ExprString(expression)
}

func TestTheFlagsAreAsRecorded(t *testing.T) {
	dir := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", dir, "../cmd/...").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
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
		case "Available Commands:":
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
