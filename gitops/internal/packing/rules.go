package packing

import (
	"errors"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Rules says which flaws of an object count, by the settings fsck.NAME or the like.
type Rules struct {
	settings config.Config
	prefix   string
	strict   bool
	skipped  map[object.ID]bool
	// checked holds the files, such as .gitmodules, whose content has been looked at.
	checked map[object.Entry]bool
}

// NewRules reads the settings under a prefix such as "fsck". Strict rules take warnings for errors.
func NewRules(r *repo.Repo, prefix string, strict bool) *Rules {
	rules := &Rules{
		settings: r.Config(), prefix: prefix + ".", strict: strict,
		skipped: map[object.ID]bool{}, checked: map[object.Entry]bool{},
	}
	for _, name := range r.Config().All(prefix + ".skipList") {
		text, err := r.FS.ReadFile(r.ExpandHome(name))
		if err != nil {
			fatal.Stopf("could not open object name list: %s", name)
		}
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			line = strings.TrimSpace(line)
			id, ok := object.ParseID(line)
			if !ok && line != "" {
				fatal.Stopf("invalid object name: %s", line)
			}
			rules.skipped[id] = true
		}
	}
	return rules
}

// RulesFor returns the rules for what a repository is sent by "fetch" or "receive", or nil if it
// has not asked for checks.
func RulesFor(r *repo.Repo, section string) *Rules {
	if !r.Config().Bool(section+".fsckObjects", r.Config().Bool("transfer.fsckObjects", false)) {
		return nil
	}
	return NewRules(r, section+".fsck", true)
}

func (rules *Rules) severity(flaw object.Flaw) object.Severity {
	switch word := rules.settings.Get(rules.prefix + flaw.Name); word {
	case "ignore":
		return object.Ignored
	case "warn":
		return object.Warning
	case "error":
		return object.Error
	case "":
	default:
		fatal.Stopf("Unknown fsck message type: '%s'", word)
	}
	if rules.strict && flaw.Severity == object.Warning {
		return object.Error
	}
	return flaw.Severity
}

// Check prints the flaws of one of a repository's objects, and reports whether none is an error.
func (rules *Rules) Check(r *repo.Repo, id object.ID, kind object.Type) (sound bool) {
	if kind == object.TypeBlob || rules.skipped[id] {
		return true
	}
	_, data := r.Objects.Read(id)
	sound = rules.report(r, Link{id, kind}, append(checkTagName(kind, data), object.Check(kind, data)...))
	if kind != object.TypeTree {
		return sound
	}
	tree, _ := object.ParseTree(data) // that it cannot be parsed has been told
	for _, entry := range tree {
		check := checkModules
		switch {
		case entry.Mode == object.ModeSymlink, rules.skipped[entry.ID]:
			continue
		case object.IsDotFile(entry.Name, ".gitattributes"):
			check = checkAttributes
		case !object.IsDotFile(entry.Name, ".gitmodules"):
			continue
		}
		if key := (object.Entry{Name: entry.Name, ID: entry.ID}); !rules.checked[key] {
			rules.checked[key] = true
			sound = rules.report(r, Link{entry.ID, entry.Mode.Type()}, check(r, entry)) && sound
		}
	}
	return sound
}

func checkTagName(kind object.Type, data []byte) []object.Flaw {
	if kind != object.TypeTag {
		return nil
	}
	header, _, _ := strings.Cut(string(data), "\n\n")
	_, rest, isNamed := strings.Cut(header, "\ntag ")
	name, _, _ := strings.Cut(rest, "\n")
	if !isNamed || refs.ValidName(refs.Tags+name) {
		return nil
	}
	return []object.Flaw{{Name: "badTagName", Text: "invalid 'tag' name: " + name, Severity: object.Notice}}
}

// checkAttributes looks in a .gitattributes file for what overflows the parser of an older git.
func checkAttributes(r *repo.Repo, file object.Entry) []object.Flaw {
	const maxSize, maxLine = 100 << 20, 2048
	refuse := func(name, text string) []object.Flaw {
		return []object.Flaw{{Name: name, Text: text, Severity: object.Error}}
	}
	if !file.Mode.IsFile() || !r.Objects.Has(file.ID) {
		return refuse("gitattributesBlob", "non-blob found at .gitattributes")
	}
	if _, size := r.Objects.Info(file.ID); size > maxSize {
		return refuse("gitattributesLarge", ".gitattributes too large to parse")
	}
	for line := range strings.SplitSeq(string(r.Objects.Blob(file.ID)), "\n") {
		if len(line) >= maxLine {
			return refuse("gitattributesLineLength", ".gitattributes has too long lines to parse")
		}
	}
	return nil
}

func (rules *Rules) report(r *repo.Repo, flawed Link, flaws []object.Flaw) (sound bool) {
	sound = true
	for _, flaw := range flaws {
		switch rules.severity(flaw) {
		case object.Ignored:
		case object.Error:
			r.Notef("error in %s %s: %s: %s", flawed.Type, flawed.ID, flaw.Name, flaw.Text)
			sound = false
		default:
			r.Notef("warning in %s %s: %s: %s", flawed.Type, flawed.ID, flaw.Name, flaw.Text)
		}
	}
	return sound
}

// checkModules looks in a .gitmodules file for what has been used to attack those who clone it.
func checkModules(r *repo.Repo, file object.Entry) (flaws []object.Flaw) {
	refuse := func(name, text string) {
		flaws = append(flaws, object.Flaw{Name: name, Text: text, Severity: object.Error})
	}
	if !file.Mode.IsFile() || !r.Objects.Has(file.ID) {
		refuse("gitmodulesBlob", "non-blob found at .gitmodules")
		return flaws
	}
	settings, err := config.Parse(r.Objects.Blob(file.ID), "", ".gitmodules")
	if err != nil {
		return []object.Flaw{{Name: "gitmodulesParse", Text: "could not parse gitmodules blob", Severity: object.Notice}}
	}
	for _, name := range settings.Subsections("submodule") {
		if name == "" || slices.Contains(strings.Split(strings.ReplaceAll(name, `\`, "/"), "/"), "..") {
			refuse("gitmodulesName", "disallowed submodule name: "+name)
		}
	}
	for _, entry := range settings {
		section, _, key := config.SplitKey(entry.Key)
		isOption := strings.HasPrefix(entry.Value, "-")
		hasNewline := strings.Contains(entry.Value, "\n") || strings.Contains(strings.ToLower(entry.Value), "%0a")
		switch {
		case section != "submodule":
		case key == "url" && (isOption || hasNewline):
			refuse("gitmodulesUrl", "disallowed submodule url: "+entry.Value)
		case key == "path" && isOption:
			refuse("gitmodulesPath", "disallowed submodule path: "+entry.Value)
		case key == "update" && strings.HasPrefix(entry.Value, "!"):
			refuse("gitmodulesUpdate", "disallowed submodule update setting: "+entry.Value)
		}
	}
	return flaws
}

// CheckAll checks objects that are being sent, where a repository has them. Nil rules pass all.
func (rules *Rules) CheckAll(r *repo.Repo, items []objectstore.Item) error {
	if rules == nil {
		return nil
	}
	for _, item := range items {
		r.CheckInterrupt()
		if !rules.Check(r, item.ID, item.Type) {
			return errors.New("fsck error in packed object")
		}
	}
	return nil
}
