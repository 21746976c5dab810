package jq

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// module is a text of jq, and where it came from.
type module struct{ name, text, directory string }

func (c *compiler) imports(imports []*gojq.Import) {
	for _, imported := range imports {
		name, alias := imported.ImportPath+imported.IncludePath, imported.ImportAlias
		search := constantObject(imported.Meta).get("search")
		if !strings.HasPrefix(alias, "$") {
			c.include(must(c.loadModule(name, search, c.source.directory)), alias)
			continue
		}
		data := constant(must(readValues(c.env, must(c.locate(name, ".json", search, c.source.directory)))))
		c.alias(alias, data)
		c.alias(alias+"::"+alias[1:], data)
	}
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(compileError{err})
	}
	return result
}

// include compiles a module, and defines its functions, under a prefix if there is one.
func (c *compiler) include(library module, prefix string) {
	if slices.Contains(c.importing, library.name) {
		panic(compileError{fmt.Errorf("module %s imports itself", library.name)})
	}
	inner := &compiler{machine: c.machine, source: library, importing: append(c.importing, library.name)}
	query := library.parse()
	inner.imports(query.Imports)
	if prefix != "" {
		prefix += "::"
	}
	for _, definition := range query.FuncDefs {
		inner.function(definition)
		c.define(prefix+definition.Name, len(definition.Args), inner.visible.call)
	}
}

func (m *machine) searchList() []string {
	if len(m.options.libraries) > 0 {
		return m.options.libraries
	}
	return []string{"~/.jq", "$ORIGIN/../lib/jq", "$ORIGIN/../lib"}
}

// locate finds a module's file. The directories in search are relative to origin.
func (m *machine) locate(name, suffix string, search value, origin string) (string, error) {
	directories := []string{"."}
	if listed, ok := search.(*array); ok || search != nil {
		directories = nil
		if !ok {
			listed = arrayOf(search)
		}
		for _, item := range listed.items {
			directory := toText(item)
			if !path.IsAbs(directory) && !strings.HasPrefix(directory, "~/") {
				directory = path.Join(origin, directory)
			}
			directories = append(directories, directory)
		}
	}
	expand := strings.NewReplacer("~/", m.env.Getenv("HOME")+"/", "$ORIGIN", programOrigin)
	for _, directory := range append(directories, m.searchList()...) {
		for _, file := range []string{name, name + "/" + path.Base(name)} {
			candidate := path.Join(expand.Replace(directory), file+suffix)
			if _, err := m.env.FS.Stat(candidate); err == nil {
				return candidate, nil
			}
		}
	}
	return "", failf("module not found: %s", name)
}

const programOrigin = "/usr/bin"

func (m *machine) loadModule(name string, search value, origin string) (module, error) {
	file, err := m.locate(name, ".jq", search, origin)
	if err != nil {
		return module{}, err
	}
	text, err := readText(m.env, file)
	return module{name: file, text: text, directory: path.Dir(file)}, err
}

// constantObject returns the metadata of a module or an import.
func constantObject(meta *gojq.ConstObject) *object {
	built := &object{}
	if meta != nil {
		for _, entry := range meta.KeyVals {
			built.set(entry.Key+entry.KeyString, constantTerm(entry.Val))
		}
	}
	return built
}

func constantTerm(term *gojq.ConstTerm) value {
	switch {
	case term.Object != nil:
		return constantObject(term.Object)
	case term.Array != nil:
		return arrayFrom(term.Array.Elems, constantTerm)
	}
	scalar, _ := parseJSON(term.String()) // the parser has checked it
	return scalar
}

func (m *machine) moduleMeta(in value) (value, error) {
	name, ok := in.(string)
	if !ok {
		return nil, failf("modulemeta input module name must be a string")
	}
	library, err := m.loadModule(name, nil, ".")
	if err != nil {
		return nil, err
	}
	query, err := gojq.Parse(library.text)
	if err != nil {
		return nil, failf("%s: %v", library.name, err)
	}
	meta := constantObject(query.Meta)
	meta.set("deps", arrayFrom(query.Imports, describeImport))
	meta.set("defs", arrayFrom(query.FuncDefs, func(f *gojq.FuncDef) value {
		return f.Name + "/" + strconv.Itoa(len(f.Args))
	}))
	return meta, nil
}

func describeImport(imported *gojq.Import) value {
	described := constantObject(imported.Meta)
	alias, isData := strings.CutPrefix(imported.ImportAlias, "$")
	if alias != "" {
		described.set("as", alias)
	}
	described.set("is_data", isData)
	described.set("relpath", imported.ImportPath+imported.IncludePath)
	return described
}
