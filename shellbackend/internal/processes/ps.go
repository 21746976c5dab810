package processes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
)

// The standard formats, as -o would spell them.
const (
	plainFormat = "pid,tname,time,ucmd"
	bsdFormat   = "pid,tname,stat,bsdtime,args"
	fullFormat  = "user=UID,pid,ppid,c,stime,tname,time,cmd"
	userFormat  = "user,pid,%cpu,%mem,vsz,rss,tname,stat,start_time,bsdtime,args"
)

type lister struct {
	criteria
	format            string
	columns           []column
	order             []func(a, b row) int
	all, bare, forest bool
}

func (l *lister) options() []command.Option {
	return []command.Option{
		command.Flag("-e -A", &l.all, "every process, which is also the default"),
		command.Implied("-a -x -w", "no process has a terminal, and no line is cut"),
		l.byID("-p -q --pid=PIDS", ownID, "these processes"),
		l.byID("--ppid=PIDS", parentID, "the children of these"),
		l.byUser("-u -U --user --User=USERS"),
		command.Func("-C NAMES", func(list string) error {
			l.criteria = append(l.criteria, func(p Process) bool {
				return slices.ContainsFunc(splitList(list), func(name string) bool {
					return name[:min(len(name), nameLength)] == p.Name
				})
			})
			return nil
		}, "those with these names"),
		command.Set("-f", &l.format, fullFormat, "show parents and command lines"),
		command.Func("-o --format=COLUMNS", l.addColumns, "show these, as in pid,ppid,etime,args; NAME= has no header"),
		command.Func("--sort=COLUMNS", l.addOrder, "sort by these; - before one reverses it"),
		command.Flag("--no-headers --no-heading", &l.bare, "print no header"),
		command.Flag("--forest", &l.forest, "show children under their parents"),
	}
}

func (l *lister) addColumns(list string) error {
	for _, item := range splitList(list) {
		item, header, renamed := strings.Cut(item, "=")
		name, width, sized := strings.Cut(item, ":")
		chosen, known := columnNamed(name)
		if !known {
			return command.Usagef("unsupported format specifier %q", name)
		}
		if renamed {
			chosen.header = header
		}
		if sized {
			number, err := strconv.ParseUint(width, 10, 16)
			if err != nil || number == 0 {
				return command.Usagef("column widths must be unsigned decimal numbers")
			}
			chosen.width = int(number)
		}
		chosen.width = max(chosen.width, len(chosen.header))
		l.columns = append(l.columns, chosen)
	}
	return nil
}

func (l *lister) addOrder(list string) error {
	for _, item := range splitList(list) {
		key, known := columnNamed(strings.TrimLeft(item, "+-"))
		if !known {
			return command.Usagef("unsupported sort specifier %q", item)
		}
		if key.compare == nil {
			key.compare = func(a, b row) int { return strings.Compare(key.text(a), key.text(b)) }
		}
		l.order = append(l.order, func(a, b row) int {
			if item[0] == '-' {
				return key.compare(b, a)
			}
			return key.compare(a, b)
		})
	}
	return nil
}

// translate rewrites the words in BSD's style, such as "aux", as options.
func (l *lister) translate(args []string) (translated []string, err error) {
	isValue := false
	for _, word := range args {
		if len(word) > 2 && word[0] == '-' && strings.Contains(word, "ux") && strings.Trim(word[1:], "auxwf") == "" {
			word = word[1:] // as procps reads -aux
		}
		switch {
		case isValue, word == "":
			translated, isValue = append(translated, word), false
		case word[0] == '-':
			translated, isValue = append(translated, word), awaitsValue(word)
		case word[0] >= '0' && word[0] <= '9':
			l.format = cmp.Or(l.format, bsdFormat)
			translated = append(translated, "-p", word)
		default:
			options, err := l.translateLetters(word)
			if err != nil {
				return nil, err
			}
			translated = append(translated, options...)
			isValue = len(options) > 0 && awaitsValue(options[len(options)-1])
		}
	}
	return translated, nil
}

// awaitsValue reports whether the word after an option is its value.
func awaitsValue(option string) bool {
	if strings.HasPrefix(option, "--") {
		return slices.Contains([]string{"pid", "ppid", "user", "User", "format", "sort"}, option[2:])
	}
	return strings.IndexAny(option, "pquUCo") == len(option)-1
}

func (l *lister) translateLetters(word string) (options []string, err error) {
	l.format = cmp.Or(l.format, bsdFormat)
	for i, letter := range word {
		switch letter {
		case 'a', 'x', 'w':
		case 'u':
			l.format = userFormat
		case 'f':
			l.forest = true
		case 'h':
			l.bare = true
		case 'o', 'p', 'q', 'U':
			return []string{"-" + word[i:]}, nil
		case 'k':
			return []string{strings.TrimSuffix("--sort="+word[i+1:], "=")}, nil
		default:
			return nil, command.Usagef("unsupported option '%c' (BSD syntax)", letter)
		}
	}
	return nil, nil
}

func ps(env *command.Env) error {
	var l lister
	args, err := l.translate(env.Args)
	if err == nil {
		args, err = command.Parser{Options: l.options()}.Parse(env, args)
	}
	if err == nil && len(args) > 0 {
		err = command.Usagef("extra operand '%s'", args[0])
	}
	if err == nil && len(l.columns) == 0 {
		err = l.addColumns(cmp.Or(l.format, plainFormat))
	}
	if err != nil {
		return err
	}
	taken, err := takeSnapshot(env)
	if err != nil {
		return err
	}
	rows := l.choose(taken, time.Now().In(datetime.Zone(env.Getenv("TZ"))))
	if !l.bare && slices.ContainsFunc(l.columns, func(c column) bool { return c.header != "" }) {
		env.Stdout.Line(l.layOut(func(c column) string { return c.header }))
	}
	for _, r := range rows {
		env.Stdout.Line(l.layOut(func(c column) string { return c.text(r) }))
	}
	if len(rows) == 0 {
		env.Status = 1
	}
	return nil
}

func (l *lister) choose(from snapshot, now time.Time) (rows []row) {
	for _, p := range from.all {
		named := slices.ContainsFunc(l.criteria, func(holds func(Process) bool) bool { return holds(p) })
		if named || l.all || len(l.criteria) == 0 {
			rows = append(rows, row{Process: p, own: p.PID == from.own, now: now})
		}
	}
	for _, compare := range slices.Backward(l.order) {
		slices.SortStableFunc(rows, compare)
	}
	if l.forest {
		return asForest(rows)
	}
	return rows
}

// asForest puts each row after its parent's, and indents it.
func asForest(rows []row) (ordered []row) {
	shown, children := map[int]bool{}, map[int][]row{}
	for _, r := range rows {
		shown[r.PID] = true
		children[r.Parent] = append(children[r.Parent], r)
	}
	var add func(r row, stems string)
	add = func(r row, stems string) {
		ordered = append(ordered, r)
		for i, child := range children[r.PID] {
			child.indent = stems + ` \_ `
			if i < len(children[r.PID])-1 {
				add(child, stems+" |  ")
			} else {
				add(child, stems+"    ")
			}
		}
	}
	for _, r := range rows {
		if !shown[r.Parent] {
			add(r, "")
		}
	}
	return ordered
}

func (l *lister) layOut(textOf func(column) string) string {
	cells := make([]string, len(l.columns))
	for i, c := range l.columns {
		text := textOf(c)
		padding := strings.Repeat(" ", max(0, c.width-len(text)))
		switch {
		case !c.left:
			cells[i] = padding + text
		case i < len(cells)-1:
			cells[i] = text + padding
		default:
			cells[i] = text
		}
	}
	return strings.Join(cells, " ")
}
