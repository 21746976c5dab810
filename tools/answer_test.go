package tools_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/computerfs/computerfs/tools"
)

func TestAnAnswerOfNoIsNoFailure(t *testing.T) {
	c := connect(t, "echo a > f; git init -q")
	for script, want := range map[string]string{
		"grep b f": "[exit status 1]\n", "cd . && cat f | rg b": "[exit status 1]\n", "[[ -d f ]]": "[exit status 1]\n",
		"git -C . grep b": "[exit status 1]\n", "grep b absent": "!…[exit status 2]\n", "grep a f; false": "!a\n…",
	} {
		c.want("bash", `{"command": "`+script+`"}`, want)
	}
}

func TestTheHintOnNativeProgramsComesOnce(t *testing.T) {
	c := connect(t, "")
	const missing = "bash: line 1: cargo: command not found\n"
	c.want("bash", `{"command": "docker"}`, "!bash: line 1: docker: command not found\n[exit status 127]\n")
	c.want("bash", `{"command": "cargo; cargo"}`, "!"+missing+missing+"[exit status 127]\n[This shell runs no native…")
	c.want("bash", `{"command": "cargo"}`, "!"+missing+"[exit status 127]\n")
}

func TestTheFieldsSayAllThatTheTextDoes(t *testing.T) {
	c := connect(t, "seq 3 > n")
	for _, test := range [][3]string{
		{"read", `{"path": "n", "limit": 1}`,
			`{"content":"1\n","firstLine":1,"nextOffset":2,"note":"These are lines 1 to 1. To continue, use offset=2."}`},
		{"bash", `{"command": "echo hi | tee f; exit 3"}`,
			`{"changeCount":1,"changes":[{"kind":"added","path":"/workspace/f"}],"exitCode":3,"id":2,"output":"hi\n"}`},
		{"grep", `{"pattern": "3", "context": 1}`, `{"matches":[{"context":true,"line":2,"path":"n","text":"2"},` +
			`{"line":3,"path":"n","text":"3"}],"truncated":false}`},
		{"glob", `{"pattern": "*"}`, `{"paths":["f","n"],"truncated":false}`},
		{"write", `{"path": "f", "content": ""}`, `{"id":3,"path":"f","size":0}`},
		{"job", `{}`, `{"jobs":[]}`},
		{"read", `{"path": "."}`, `{"error":".: Is a directory. Name a file in it; glob lists them."}`},
	} {
		if got := string(must(json.Marshal(c.call(test[0], test[1]).StructuredContent))); got != test[2] {
			t.Errorf("%s %s: got %s", test[0], test[1], got)
		}
	}
}

func TestEverySchemaIsStrict(t *testing.T) {
	var check func(name string, schema *jsonschema.Schema)
	check = func(name string, schema *jsonschema.Schema) {
		isClosed := schema.AdditionalProperties != nil && schema.AdditionalProperties.Not != nil
		if !isClosed || !slices.Equal(slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(slices.Values(schema.Required))) {
			t.Errorf("%s is not strict", name)
		}
		for _, property := range schema.Properties {
			if property.Items != nil {
				check(name, property.Items)
			}
		}
	}
	for _, tool := range tools.New(open(t, nil), tools.Options{}) {
		var schema jsonschema.Schema
		must(0, json.Unmarshal(tool.Schema, &schema))
		check(tool.Name, &schema)
	}
}

func TestTheReadOnlySetNamesNoOtherTool(t *testing.T) {
	c := connectTo(t, connect(t, `printf 'a\0' > binary; printf '%060000d' 0 > long`).workspace, tools.Options{ReadOnly: true})
	var names []string
	for _, tool := range must(c.session.ListTools(t.Context(), nil)).Tools {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	if !slices.Equal(names, []string{"glob", "grep", "read"}) {
		t.Error(names)
	}
	c.want("read", `{"path": "binary"}`, "[binary is a binary file…no BOM.]\n")
	c.want("read", `{"path": "long"}`, "000…use grep.]\n")
}

func TestAProgramThatPipInstallsIsNotCalledNative(t *testing.T) {
	c := connect(t, "")
	c.want("bash", `{"command": "pytest"}`, "!bash: line 1: pytest: command not found\n[exit status 127]\n")
}
