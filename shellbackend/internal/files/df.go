package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

var dfCommand = command.Command{
	Name: "df", Usage: "[OPTION]... [FILE]...", Summary: "Print the workspace's cap, and how much is used.", Run: df,
}

const fileSystemName = "computerfs"

// space is the workspace's capacity. Automatic history counts as free, since it is deleted to make room.
type space struct{ total, used, free, inodes, freeInodes int64 }

func measureSpace(env *command.Env) (space, error) {
	// Inodes have no limit of their own: a file costs about this many bytes of the cap.
	const bytesPerInode = 256
	usage, err := env.FS.Usage()
	used := usage.Used - usage.Reclaimable
	free := max(0, usage.Quota-used)
	return space{usage.Quota, used, free, usage.Inodes, free / bytesPerInode}, err
}

type dfOptions struct {
	scale                             scale
	inodes, portable, showType, total bool
	output, only, excluded            []string
}

// dfColumn is a field of df --output.
type dfColumn struct {
	name, heading, value string
	width                int
}

func df(env *command.Env) error {
	o := dfOptions{scale: scaleOfBlocks(env, "DF_BLOCK_SIZE")}
	names, err := env.Parse(append(scaleOptions(func(s scale) { o.scale = s }, "-H --si", "-B --block-size=SIZE"),
		command.Set("-k", &o.scale, inKibibytes, "count in KiB (the default)"),
		command.Set("-m", &o.scale, inMebibytes, "count in MiB"),
		command.Flag("-i --inodes", &o.inodes, "count files, not bytes"),
		command.Flag("-P --portability", &o.portable, "use POSIX's headings"),
		command.Flag("-T --print-type", &o.showType, "show the filesystem's type"),
		command.Flag("--total", &o.total, "add a line of totals"),
		command.List("--output[=FIELDS]", &o.output, "choose the columns"),
		command.List("-t --type=TYPE", &o.only, "show only this type"),
		command.List("-x --exclude-type=TYPE", &o.excluded, "leave out this type"),
		command.Implied("-a --all", "a workspace is one filesystem"),
		command.Implied("-l --local", "a workspace is one filesystem"),
	)...)
	if err != nil {
		return err
	}
	if slices.Contains(o.excluded, fileSystemName) || o.only != nil && !slices.Contains(o.only, fileSystemName) {
		return errors.New("no file systems processed")
	}
	space, err := measureSpace(env)
	if err != nil {
		return err
	}
	columns, err := o.choose(env, o.columns(space))
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = []string{"/"}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, err := env.FS.Stat(name)
		report(env, err)
		return err != nil
	})
	if len(names) > 0 {
		o.print(env, columns, names)
	}
	return nil
}

func (o *dfOptions) columns(s space) []dfColumn {
	size, available, percent, count := "Size", "Avail", "Use%", o.scale
	if o.scale.human == nil {
		count, size = inBytes, strings.Replace(units.Human(o.scale.unit), ".0", "", 1)+"-blocks"
		if o.scale.unit < 1024 {
			size = strconv.FormatInt(o.scale.unit, 10) + "B-blocks"
		}
		if o.output == nil {
			available = "Available"
		}
		if o.portable {
			size, percent = strconv.FormatInt(o.scale.unit, 10)+"-blocks", "Capacity"
		}
	}
	share := func(used, free int64) string {
		return strconv.FormatInt(divideUp(100*used, max(1, used+free)), 10) + "%"
	}
	// A negative width aligns to the left.
	return []dfColumn{
		{"source", "Filesystem", fileSystemName, -14}, {"fstype", "Type", fileSystemName, -4},
		{"itotal", "Inodes", count.format(s.inodes + s.freeInodes), 5}, {"iused", "IUsed", count.format(s.inodes), 5},
		{"iavail", "IFree", count.format(s.freeInodes), 5}, {"ipcent", "IUse%", share(s.inodes, s.freeInodes), 4},
		{"size", size, o.scale.format(s.total), 5}, {"used", "Used", o.scale.format(s.used), 5},
		{"avail", available, o.scale.format(s.free), 5}, {"pcent", percent, share(s.used, s.free), 4},
		{"file", "File", "", -1}, {"target", "Mounted on", "/", -1},
	}
}

func (o *dfOptions) choose(env *command.Env, all []dfColumn) ([]dfColumn, error) {
	list := strings.Join(o.output, ",")
	if o.output == nil {
		list = "size,used,avail,pcent,target"
		if o.inodes {
			list = "itotal,iused,iavail,ipcent,target"
		}
		if o.showType {
			list = "fstype," + list
		}
		list = "source," + list
	} else if list == "" {
		return all, nil
	}
	var chosen []dfColumn
	for name := range strings.SplitSeq(list, ",") {
		index := slices.IndexFunc(all, func(column dfColumn) bool { return column.name == name })
		if index < 0 {
			return nil, command.Usagef("option --output: field %s unknown", wording.Cite(env, name))
		}
		chosen = append(chosen, all[index])
	}
	return chosen, nil
}

func (o *dfOptions) print(env *command.Env, columns []dfColumn, names []string) {
	var rows [][]cell
	addRow := func(text func(column dfColumn) string) {
		var row []cell
		for _, column := range columns {
			row = append(row, cell{fmt.Sprintf("%*s", column.width, text(column)), column.width < 0})
		}
		rows = append(rows, row)
	}
	addRow(func(column dfColumn) string { return column.heading })
	for _, name := range names {
		addRow(func(column dfColumn) string { return cmp.Or(column.value, name) })
	}
	if o.total {
		totals := map[string]string{"source": "total", "fstype": "-", "file": "-", "target": "-"}
		addRow(func(column dfColumn) string { return cmp.Or(totals[column.name], column.value) })
	}
	widths := columnWidths(rows)
	for _, row := range rows {
		env.Stdout.Line(strings.TrimRight(alignRow(row, widths), " "))
	}
}
