package api

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// exported returns a line for each exported name of the public packages, in the form that go.txt has.
func exported() (lines []string) {
	must(0, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{"internal", "cmd", "testdata", "clients", ".git"}, entry.Name()) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file := must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			for _, line := range describe(declaration) {
				lines = append(lines, file.Name.Name+": "+line)
			}
		}
		return nil
	}))
	return lines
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
