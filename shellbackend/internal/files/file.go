package files

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/cells"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
	"github.com/computerfs/computerfs/shellbackend/internal/files/filetype"
	"github.com/computerfs/computerfs/sqlfs"
)

var fileCommand = command.Command{
	Name: "file", Usage: "[OPTION]... FILE...", Summary: "Guess what files hold, from their content.", Run: file,
}

type identifier struct {
	env                                        *command.Env
	brief, mimeType, encoding, follow, noAlign bool
	strict                                     bool
	separator                                  string
}

func file(env *command.Env) error {
	i := identifier{env: env, separator: ":"}
	var listed []string
	names, err := env.Parse(
		command.Flag("-b --brief", &i.brief, "print no names"),
		command.Do("-i --mime", func() { i.mimeType, i.encoding = true, true }, "print the MIME type and encoding"),
		command.Flag("--mime-type", &i.mimeType, "print the MIME type"),
		command.Flag("--mime-encoding", &i.encoding, "print the encoding"),
		command.Flag("-L --dereference", &i.follow, "follow links"),
		command.Set("-h --no-dereference", &i.follow, false, "do not follow links (the default)"),
		command.Flag("-N --no-pad", &i.noAlign, "do not align the answers"),
		command.Text("-F --separator=TEXT", &i.separator, "put TEXT after each name, not a colon"),
		command.Flag("-E", &i.strict, "fail if a file cannot be read"),
		arguments.ListOption(env, "-f --files-from=FILE", &listed, "read names from FILE"),
	)
	if names = append(listed, names...); err != nil || len(names) == 0 {
		return cmp.Or(err, arguments.ErrMissing)
	}
	shown := func(name string) string {
		if name == "-" {
			return "/dev/stdin"
		}
		return wording.ReplaceUnprintable(name, env.ByteLocale(), wording.Octal)
	}
	width := 0
	for _, name := range names {
		width = max(width, cells.Width(shown(name)))
	}
	return forEach(env, names, func(name string) error {
		label := shown(name) + i.separator
		if !i.noAlign {
			label += strings.Repeat(" ", width-cells.Width(shown(name)))
		}
		if !i.brief {
			env.Stdout.Text(label + " ")
		}
		env.Stdout.Line(i.answer(name))
		return nil
	})
}

func (i *identifier) answer(name string) string {
	kind, err := i.identify(name)
	switch {
	case err != nil && i.strict:
		i.env.Status = 1
		return "ERROR: cannot stat `" + name + "' (" + wording.Reason(err) + ")"
	case err != nil:
		return "cannot open `" + name + "' (" + wording.Reason(err) + ")"
	case i.mimeType && i.encoding:
		return kind.MIME + "; charset=" + cmp.Or(kind.Charset, "binary")
	case i.mimeType:
		return kind.MIME
	case i.encoding:
		return cmp.Or(kind.Charset, "binary")
	}
	return kind.Description
}

func (i *identifier) identify(name string) (filetype.Kind, error) {
	if name == "-" {
		return sniff(i.env.Stdin, 0)
	}
	attr, err := statOrLstat(i.env, name, i.follow)
	if err != nil {
		return filetype.Kind{}, err
	}
	kind, err := i.identifyByType(name, attr)
	for index, word := range []string{"sticky", "setgid", "setuid"} {
		if attr.Mode&(sqlfs.Sticky<<index) != 0 && attr.Mode.IsDir() {
			kind.Description = word + ", " + kind.Description
		} else if attr.Mode&(sqlfs.Sticky<<index) != 0 {
			kind.Description = word + " " + kind.Description
		}
	}
	return kind, err
}

func (i *identifier) identifyByType(name string, attr sqlfs.Attr) (filetype.Kind, error) {
	inode := func(description, mime string) filetype.Kind {
		return filetype.Kind{Description: description, MIME: "inode/" + mime}
	}
	major, minor := splitDevice(attr.Rdev)
	switch attr.Mode.Type() {
	case sqlfs.TypeDir, sqlfs.TypeSocket:
		return inode(filemode.TypeName(attr), filemode.TypeName(attr)), nil
	case sqlfs.TypeFIFO:
		return inode("fifo (named pipe)", "fifo"), nil
	case sqlfs.TypeChar:
		return inode(fmt.Sprintf("character special (%d/%d)", major, minor), "chardevice"), nil
	case sqlfs.TypeBlock:
		return inode(fmt.Sprintf("block special (%d/%d)", major, minor), "blockdevice"), nil
	case sqlfs.TypeSymlink:
		target, err := i.env.FS.Readlink(name)
		if _, unreachable := i.env.FS.Stat(name); unreachable != nil {
			return inode("broken symbolic link to "+target, "symlink"), err
		}
		return inode("symbolic link to "+target, "symlink"), err
	}
	if attr.Size == 0 {
		return inode("empty", "x-empty"), nil
	}
	input, err := i.env.Open(name)
	if err != nil {
		return filetype.Kind{}, err
	}
	defer input.Close()
	return sniff(input, attr.Size)
}

// sniff reads a stream's start, and its end too if its size is known.
func sniff(input *command.Input, size int64) (filetype.Kind, error) {
	head, err := io.ReadAll(io.LimitReader(input, filetype.HeadSize))
	var tail []byte
	if err == nil && size > filetype.TailSize {
		tail = make([]byte, filetype.TailSize)
		_, err = input.File.ReadAt(tail, size-filetype.TailSize)
	}
	return filetype.Identify(head, tail), ignoreEOF(err)
}
