package plumbing

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
)

// batch is cat-file for many objects.
type batch struct {
	*repo.Repo
	// kind is the option that asked for a batch, and mode any other that chose what to do.
	kind, mode, format, path string
	buffers, nul, unordered  bool
}

func (b *batch) table() []command.Option {
	kind := func(name, help string) command.Option {
		return command.Func(name+"[=FORMAT]", func(format string) error {
			if b.kind != "" {
				return command.Usagef("only one batch option may be specified")
			}
			b.kind, b.format = name, cmp.Or(format, "%(objectname) %(objecttype) %(objectsize)")
			return nil
		}, help)
	}
	return []command.Option{
		kind("--batch", "describe and print each object that the input names"),
		kind("--batch-check", "only describe each"),
		kind("--batch-command", "read lines of contents OBJECT, info OBJECT and flush"),
		command.Flag("--buffer", &b.buffers, "allow flush"),
		command.Flag("--unordered", &b.unordered, "allow any order"),
		command.Flag("-z", &b.nul, "the input's lines end in NUL"),
	}
}

func (b *batch) converts() bool { return b.mode == "--textconv" || b.mode == "--filters" }

func (b *batch) check(operands []string) error {
	switch everything := b.mode == "--batch-all-objects"; {
	case b.path != "" && !b.converts():
		return command.Usagef("'--path=<path|tree-ish>' needs '--filters' or '--textconv'")
	case b.kind == "" && b.buffers:
		return command.Usagef("'--buffer' requires a batch mode")
	case b.kind == "" && b.nul:
		return command.Usagef("'-z' requires a batch mode")
	case b.kind == "" && everything:
		return command.Usagef("'--batch-all-objects' requires a batch mode")
	case b.kind != "" && b.mode != "" && !everything && !b.converts():
		return command.Usagef("'%s' is incompatible with batch mode", b.mode)
	case b.kind != "" && len(operands) > 0:
		return command.Usagef("batch modes take no arguments")
	}
	return nil
}

func (b *batch) run() error {
	if b.mode == "--batch-all-objects" {
		b.Objects.SetOverlay(func() objectstore.Overlay { return objectstore.Overlay{} }) // each is shown as it is stored
		for _, id := range b.Objects.All() {
			b.show(id.String(), b.kind == "--batch")
		}
		return nil
	}
	lines := command.NewLines(b.Stdin, '\n')
	if b.nul {
		lines = command.NewLines(b.Stdin, 0)
	}
	for lines.Next() {
		line := string(lines.Bytes())
		if !b.nul {
			line = strings.TrimSuffix(line, "\r")
		}
		if b.kind != "--batch-command" {
			b.show(line, b.kind == "--batch")
		} else if err := b.obey(line); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (b *batch) obey(line string) error {
	switch verb, name, hasName := strings.Cut(line, " "); {
	case line == "":
		return errors.New("empty command in input")
	case verb == "":
		return fmt.Errorf("whitespace before command: '%s'", line)
	case verb == "flush" && hasName:
		return errors.New("flush takes no arguments")
	case verb == "flush" && !b.buffers:
		return errors.New("flush is only for --buffer mode")
	case verb == "flush":
		b.Stdout.Flush()
	case verb != "contents" && verb != "info":
		return fmt.Errorf("unknown command: '%s'", line)
	case !hasName:
		return fmt.Errorf("%s requires arguments", verb)
	default:
		b.show(name, verb == "contents")
	}
	return nil
}

func (b *batch) show(name string, withContent bool) {
	rest := ""
	if at := strings.IndexAny(name, " \t"); at >= 0 && (strings.Contains(b.format, "%(rest)") || b.converts()) {
		name, rest = name[:at], strings.TrimLeft(name[at:], " \t")
	}
	id, err := revision.Resolve(b.Repo, name)
	if err != nil && len(name) >= 4 && len(name) < object.HexSize && len(b.Objects.WithPrefix(name)) > 1 {
		b.Stdout.Line(name + " ambiguous")
		return
	}
	if err != nil || id != object.EmptyTree && !b.Objects.Has(id) {
		b.Stdout.Line(name + " missing")
		return
	}
	kind, size := b.Objects.Info(id)
	b.Stdout.Line(repo.FillFormat(b.format, map[string]string{
		"objectname": id.String(), "objecttype": kind.String(), "objectsize": strconv.FormatInt(size, 10), "rest": rest,
	}))
	switch {
	case !withContent:
		return
	case kind != object.TypeBlob || !b.converts():
		fatal.Check(printObject(b.Repo, id))
	case rest == "":
		fatal.Stopf("missing path for '%s'", id)
	default:
		b.Stdout.Bytes(convert(b.Repo, b.mode, rest, b.Objects.Blob(id)))
	}
	b.Stdout.Byte('\n')
}
