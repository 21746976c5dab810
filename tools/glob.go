package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/glob"
)

const (
	maxPaths = 1000
	// maxIgnoredPaths is how many ignored files may follow some of the project's own.
	maxIgnoredPaths = 100
)

type globArguments struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
}

func (s toolSet) glob() Tool {
	return define(s, Tool{
		Name: "glob", ReadOnly: true,
		Description: "Find files by name, and get up to 1,000 paths. The project's own come first, and then what " +
			"git ignores. It skips .git.",
		OutputSchema: answering(listOf("paths", ""), optional("truncated", "boolean", "")),
	}, []parameter{
		required("pattern", "string", "A glob, such as src/**/*.{ts,tsx}. One with no slash matches at any depth."),
		optional("path", "string", "The directory to search. The default is /workspace."),
	}, s.runGlob)
}

func (s toolSet) runGlob(ctx context.Context, arguments globArguments) (answer, error) {
	ctx, cancel := withSearchTimeout(ctx)
	defer cancel()
	files := s.workspace.FS().WithContext(ctx)
	text, err := s.expandHome(files, arguments.Pattern)
	if err != nil {
		return answer{}, err
	}
	at, err := s.locate(ctx, cmp.Or(arguments.Path, "."))
	if err != nil {
		return answer{}, err
	}
	if path.IsAbs(text) {
		at = location{path: "/"}
	}
	if _, err := files.Chdir(at.path); err != nil {
		return answer{}, s.withNearPaths(ctx, at.path, err)
	}
	patterns, err := parseGlob(text)
	if err != nil {
		return answer{}, err
	}
	walk := &globWalk{ctx: ctx, files: files, limit: maxPaths, directories: -1}
	err = walk.own(at.path, patterns)
	own := len(walk.found)
	if err == nil {
		if own > 0 {
			walk.limit = min(maxPaths, own+maxIgnoredPaths)
		}
		err = walk.putOff()
	}
	full := errors.Is(err, errFull)
	if err != nil && !full {
		return answer{}, err
	}
	result := describePaths(walk.found, own, full)
	result.note(walk.unread)
	result.note(at.note)
	return result, nil
}

func describePaths(found []string, own int, full bool) answer {
	paths := make([]string, len(found))
	for i, name := range found {
		paths[i] = visible(name)
	}
	result := answer{body: endLine(strings.Join(paths, "\n")), fields: fields{"paths": paths, "truncated": full}}
	if len(found) == 0 {
		result.body = "No files match."
	}
	if ignored := len(found) - own; ignored > 0 && own > 0 {
		result.note(fmt.Sprintf("The first %d are the project's own, and the other %d are ignored or installed files.",
			own, ignored))
	}
	if full {
		result.note(fmt.Sprintf("Truncated at the limit: these are the first %d, and there are more. "+
			"Narrow the pattern or the path.", len(found)))
	}
	return result
}

// globPart matches one name of a path.
type globPart struct {
	// anyDepth is for "**", which matches any number of names.
	anyDepth bool
	// name is set if the part has no wildcard.
	name    string
	matches func(name string) bool
}

// globPattern is what a path has yet to match.
type globPattern []globPart

// parseGlob returns a pattern for each choice among a glob's braces.
func parseGlob(text string) (patterns []globPattern, err error) {
	if text == "" {
		return nil, errors.New("pattern is empty; for all files, use *")
	}
	choices, err := glob.ExpandBraces(text)
	if err != nil {
		choices = []string{text} // the braces may be a part of the name
	} else if len(choices) > 1 || choices[0] != text {
		choices = append(choices, text)
	}
	for _, choice := range choices {
		var pattern globPattern
		if !strings.Contains(strings.TrimRight(choice, "/"), "/") {
			pattern = append(pattern, globPart{anyDepth: true})
		}
		for name := range strings.SplitSeq(choice, "/") {
			if name != "" && name != "." {
				pattern = append(pattern, parseGlobPart(name))
			}
		}
		if strings.HasSuffix(choice, "/") || len(pattern) == 0 {
			pattern = append(pattern, globPart{anyDepth: true})
		}
		if pattern[len(pattern)-1].anyDepth {
			pattern = append(pattern, parseGlobPart("*"))
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// plainBrackets makes a glob's brackets stand for themselves, as they do in app/[lang]/page.tsx.
var plainBrackets = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`)

func parseGlobPart(text string) globPart {
	if text == "**" {
		return globPart{anyDepth: true}
	}
	text = looks(text)
	asSet := glob.Compile(text, glob.Options{})
	asPlain := glob.Compile(plainBrackets.Replace(text), glob.Options{})
	part := globPart{matches: func(name string) bool {
		name = looks(name)
		return asSet.Match(name) || asPlain.Match(name)
	}}
	if !glob.HasMeta(text) {
		part.name = glob.Unescape(text)
	}
	return part
}
