package changes

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// Forms returns the forms that will be printed.
func (o *Options) Forms() Format {
	alone := o.Format &^ (NameOnly - 1)
	if bits.OnesCount(uint(alone)) > 1 {
		fatal.Stopf("options '--name-only', '--name-status', '--check', and '-s' cannot be used together")
	} else if alone != 0 {
		return alone
	}
	return o.Format
}

// Terminator ends a line of names.
func (o *Options) Terminator() string {
	if o.NulTerminated {
		return "\x00"
	}
	return "\n"
}

// Outcome returns the exit status that --exit-code and --check ask for.
func (d *Differ) Outcome() error {
	status := 0
	if d.ExitCode && d.Found {
		status |= 1
	}
	if d.Faulty {
		status |= 2
	}
	if status == 0 {
		return nil
	}
	return command.Exit(status)
}

// Print shows a list in each form of Format.
func (d *Differ) Print(list []Change) {
	if len(list) == 0 {
		return
	}
	forms := d.Forms()
	d.Found = d.Found || !d.ExitCode || slices.ContainsFunc(list, d.counts)
	for _, change := range list {
		if forms&(Raw|NameOnly|NameStatus) != 0 {
			d.printName(change, forms)
		} else if forms == Check {
			d.check(change)
		}
	}
	printed := forms&(Raw|NumStat|Stat|ShortStat) != 0
	if forms&(NumStat|Stat|ShortStat) != 0 {
		d.PrintCounts(d.Count(list))
	}
	if forms&DirStat != 0 {
		d.printDirStat(list)
	}
	if forms&Summary != 0 {
		summary := d.summarise(list)
		printed = printed || summary != ""
		d.printf("%s", summary)
	}
	if forms&Patch == 0 {
		return
	}
	if printed {
		d.printf("%s", d.Terminator())
	}
	if d.Color && d.moved.mode != "no" && d.words == nil {
		d.findMoved(list)
	}
	for i, change := range list {
		if program := d.externalProgram(change); program != "" {
			d.runExternal(program, change, i+1, len(list))
			continue
		}
		d.write(d.AppendPatch(nil, change))
	}
	d.moved.slots = nil
}

func (o *Options) ignoresSome() bool {
	return o.Lines.Ignore != 0 || o.IgnoreBlankLines || o.IgnoredLines != nil
}

// counts reports whether anything is left of a change once white space is ignored.
func (d *Differ) counts(change Change) bool {
	return d.Lines.Ignore == 0 && d.IgnoredLines == nil || len(d.AppendPatch(nil, change)) > 0
}

// name returns a path that a terminator or a tab will follow.
func (d *Differ) name(path string) string {
	if d.NulTerminated {
		return d.shown(path)
	}
	return d.git.Quote(d.shown(path))
}

func (d *Differ) separator() string {
	if d.NulTerminated {
		return "\x00"
	}
	return "\t"
}

func (d *Differ) rawID(id object.ID) string {
	if d.FullRaw {
		return id.String()
	}
	return d.shortID(id)
}

func (d *Differ) printName(c Change, forms Format) {
	if forms&Raw != 0 {
		d.printf(":%s %s %s %s ", c.Old.Mode, c.New.Mode, d.rawID(c.Old.listedID()), d.rawID(c.New.listedID()))
	}
	path := c.New.Path
	switch {
	case forms == NameOnly:
	case c.Moved():
		d.printf("%c%03d%s%s%s", c.Status, c.Score, d.separator(), d.name(c.Old.Path), d.separator())
	default:
		d.printf("%c%s", c.Status, d.separator())
		if c.Old.Exists() {
			path = c.Old.Path
		}
	}
	d.printf("%s%s", d.name(path), d.Terminator())
}

func (d *Differ) summarise(list []Change) string {
	var text strings.Builder
	for _, c := range list {
		name := " " + d.git.Quote(c.New.Path)
		switch c.Status {
		case Added:
			fmt.Fprintf(&text, " create mode %s%s\n", c.New.Mode, name)
		case Deleted:
			fmt.Fprintf(&text, " delete mode %s %s\n", c.Old.Mode, d.git.Quote(c.Old.Path))
		case Renamed, Copied:
			fmt.Fprintf(&text, " %s %s (%d%%)\n", c.verb(), d.moveName(c.Old.Path, c.New.Path), c.Score)
			name = ""
		}
		if c.Old.Exists() && c.New.Exists() && c.Old.Mode != c.New.Mode {
			fmt.Fprintf(&text, " mode change %s => %s%s\n", c.Old.Mode, c.New.Mode, name)
		}
	}
	return text.String()
}

func (c Change) verb() string {
	if c.Status == Copied {
		return "copy"
	}
	return "rename"
}

// moveName joins two paths, and says once the directories that they share: "a/{b => c}/d".
func (d *Differ) moveName(old, new string) string {
	if d.git.Quote(old) != old || d.git.Quote(new) != new {
		return d.git.Quote(old) + " => " + d.git.Quote(new)
	}
	head, tail, shorter := 0, 0, min(len(old), len(new))
	for i := 0; i < shorter && old[i] == new[i]; i++ {
		if old[i] == '/' {
			head = i + 1
		}
	}
	// The slash that ends the head may also start the tail.
	for i := 1; i <= shorter-max(head-1, 0) && old[len(old)-i] == new[len(new)-i]; i++ {
		if old[len(old)-i] == '/' {
			tail = i
		}
	}
	if head+tail == 0 {
		return old + " => " + new
	}
	middle := func(path string) string { return path[head:max(len(path)-tail, head)] }
	return old[:head] + "{" + middle(old) + " => " + middle(new) + "}" + old[len(old)-tail:]
}
