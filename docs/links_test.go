// Package docs has only a test of the manual's links. The manual's examples are run from e2e and clients.
package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// notInAnchor is what GitHub drops from a heading to make its anchor.
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
)

// prose returns a page without its blocks of code.
func prose(tree fs.FS, page string) (string, error) {
	text, err := fs.ReadFile(tree, page)
	return codeBlock.ReplaceAllString(string(text), ""), err
}

func anchors(text string) (all []string) {
	repeats := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		anchor := strings.ToLower(notInAnchor.ReplaceAllString(match[1], ""))
		anchor = strings.ReplaceAll(anchor, " ", "-")
		if repeats[anchor] == 0 {
			all = append(all, anchor)
		} else {
			all = append(all, fmt.Sprint(anchor, "-", repeats[anchor]))
		}
		repeats[anchor]++
	}
	return all
}

func resolves(tree fs.FS, page, target string) bool {
	file, anchor, hasAnchor := strings.Cut(target, "#")
	if file != "" {
		page = path.Join(path.Dir(page), file)
	}
	if !hasAnchor {
		_, err := fs.Stat(tree, page)
		return err == nil
	}
	text, err := prose(tree, page)
	return err == nil && slices.Contains(anchors(text), anchor)
}

func brokenLinks(t *testing.T, tree fs.FS) (broken []string) {
	err := fs.WalkDir(tree, ".", func(page string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isHidden := page != "." && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (isHidden || entry.Name() == "node_modules" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if path.Ext(page) != ".md" {
			return nil
		}
		text, err := prose(tree, page)
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			if target := match[1]; !strings.Contains(target, "://") && !resolves(tree, page, target) {
				broken = append(broken, page+": "+target)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return broken
}

func TestEveryRelativeLinkAndAnchorResolves(t *testing.T) {
	for _, broken := range brokenLinks(t, os.DirFS("..")) {
		t.Error("a broken link in", broken)
	}
}

func TestAMissingPageOrHeadingIsFound(t *testing.T) {
	tree := fstest.MapFS{
		"a.md":   {Data: []byte("# The `WAL`'s writes\n# Again\n# Again\n```sh\n# comment\n[a](in-code.md)\n```\n")},
		"d/b.md": {Data: []byte("[a](../a.md#the-wals-writes) [b](../a.md#again-1) [c](../a.md#comment) [d](a.md)")},
	}
	want := []string{"d/b.md: ../a.md#comment", "d/b.md: a.md"}
	if got := brokenLinks(t, tree); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
