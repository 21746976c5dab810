package processes

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/regex"
	"github.com/computerfs/computerfs/shellbackend/internal/signals"
)

// finder is what pgrep and pkill share.
type finder struct {
	env *command.Env
	criteria
	full, exact, foldCase, inverse bool
	newest, oldest, count          bool
	sparesAncestors                bool
}

func (f *finder) options(own ...command.Option) []command.Option {
	return append(own,
		command.Flag("-f --full", &f.full, "match the whole command line"),
		command.Flag("-x --exact", &f.exact, "the pattern must match all of it"),
		command.Flag("-i --ignore-case", &f.foldCase, "match either case"),
		command.Flag("-n --newest", &f.newest, "only the latest to start"),
		command.Flag("-o --oldest", &f.oldest, "only the first to start"),
		command.Flag("-c --count", &f.count, "print how many match"),
		command.Flag("-A --ignore-ancestors", &f.sparesAncestors, "pass over this command's ancestors"),
		f.byID("-P --parent=PIDS", parentID, "the children of these"),
		f.byUser("-u -U --euid --uid=USERS"),
		command.Func("-F --pidfile=FILE", f.readPIDFile, "the process that FILE names"),
		command.Func("-O --older=SECONDS", func(text string) error {
			seconds, err := strconv.ParseUint(text, 10, 31)
			if err != nil {
				return command.Usagef("invalid number of seconds: %s", text)
			}
			f.criteria = append(f.criteria, func(p Process) bool { return time.Since(p.Started).Seconds() >= float64(seconds) })
			return nil
		}, "those that started so long ago"),
	)
}

func (f *finder) readPIDFile(name string) error {
	input, err := f.env.Open(name)
	if err == nil {
		defer input.Close()
		text, _ := io.ReadAll(io.LimitReader(input, 64)) // what cannot be read is not valid
		err = f.addIDs(string(text), ownID)
	}
	if err != nil {
		f.env.Warnf("pidfile not valid")
		return command.Exit(1)
	}
	return nil
}

func (f *finder) addPattern(text string) error {
	pattern, err := regex.Compile(text, regex.Options{
		Syntax: regex.Extended, FoldCase: f.foldCase, WholeText: f.exact,
		Pause: f.env.CheckInterrupt, OnLimit: f.env.Stop,
	})
	if err != nil {
		return command.Errorf("regex error: %v", err)
	}
	f.criteria = append(f.criteria, func(p Process) bool {
		subject := p.Name
		if f.full {
			subject = p.Line
		}
		start, _ := pattern.LocateString(subject, 0)
		return start >= 0
	})
	return nil
}

// find returns the processes that match, and sets the status.
func (f *finder) find(patterns []string) (found snapshot, err error) {
	switch {
	case len(patterns) > 1:
		return found, command.Usagef("only one pattern can be provided")
	case f.newest && f.oldest, f.inverse && (f.newest || f.oldest):
		return found, command.Usagef("only one of -n, -o and -v can be given")
	case len(patterns) == 1:
		err = f.addPattern(patterns[0])
	case len(f.criteria) == 0 && !f.newest && !f.oldest:
		err = command.Usagef("no matching criteria specified")
	}
	if err == nil {
		found, err = takeSnapshot(f.env)
	}
	if err != nil {
		return found, err
	}
	found.all = f.choose(found)
	if len(found.all) > 0 {
		return found, nil
	}
	f.env.Status = 1
	if len(patterns) == 1 && !f.full && len(patterns[0]) > nameLength && !strings.ContainsAny(patterns[0], "|[") {
		f.env.Warnf("pattern that searches for process name longer than 15 characters will result in zero matches\n"+
			"Try `%s -f' option to match against the complete command line.", f.env.Name)
	}
	return found, nil
}

func (f *finder) choose(from snapshot) []Process {
	spared := map[int]bool{from.own: true}
	if f.sparesAncestors {
		parents := map[int]int{}
		for _, p := range from.all {
			parents[p.PID] = p.Parent
		}
		for pid := parents[from.own]; !spared[pid]; pid = parents[pid] {
			spared[pid] = true
		}
	}
	chosen := slices.DeleteFunc(from.all, func(p Process) bool {
		fails := slices.ContainsFunc(f.criteria, func(holds func(Process) bool) bool { return !holds(p) })
		return spared[p.PID] || fails != f.inverse
	})
	if len(chosen) == 0 || !f.newest && !f.oldest {
		return chosen
	}
	slices.SortStableFunc(chosen, func(a, b Process) int { return a.Started.Compare(b.Started) })
	if f.newest {
		return chosen[len(chosen)-1:]
	}
	return chosen[:1]
}

func pgrep(env *command.Env) error {
	f := finder{env: env}
	var names, lines bool
	delimiter := "\n"
	patterns, err := env.Parse(f.options(
		command.Flag("-l --list-name", &names, "print each name too"),
		command.Flag("-a --list-full", &lines, "print each command line too"),
		command.Text("-d --delimiter=TEXT", &delimiter, "part the results by TEXT"),
		command.Flag("-v --inverse", &f.inverse, "those that do not match"),
	)...)
	if err != nil {
		return err
	}
	found, err := f.find(patterns)
	if err != nil {
		return err
	}
	var results []string
	for _, p := range found.all {
		result := strconv.Itoa(p.PID)
		if lines {
			result += " " + p.Line
		} else if names {
			result += " " + p.Name
		}
		results = append(results, result)
	}
	if f.count {
		env.Stdout.Line(strconv.Itoa(len(results)))
	} else if len(results) > 0 {
		env.Stdout.Line(strings.Join(results, delimiter))
	}
	return nil
}

// cutSignal takes a word such as -9 or -HUP out of the arguments.
func cutSignal(args []string) (name string, rest []string) {
	for i, word := range args {
		if word == "--" {
			break
		}
		name, dashed := strings.CutPrefix(word, "-")
		if _, ok := signals.Parse(name); ok && dashed {
			return name, slices.Concat(args[:i], args[i+1:])
		}
	}
	return "TERM", args
}

func pkill(env *command.Env) error {
	f := finder{env: env}
	var echo bool
	name, args := cutSignal(env.Args)
	patterns, err := command.Parser{Options: f.options(
		command.Text("--signal=SIGNAL", &name, "send this signal, and not TERM"),
		command.Flag("-e --echo", &echo, "name each process signalled"),
		command.Flag("--inverse", &f.inverse, "those that do not match"),
	)}.Parse(env, args)
	if err != nil {
		return err
	}
	number, ok := signals.Parse(name)
	if !ok {
		return command.Usagef("Unknown signal %q.", name)
	}
	if signals.Suspends(number) {
		return command.Errorf("%s: suspending a process is not supported", name)
	}
	found, err := f.find(patterns)
	if err != nil {
		return err
	}
	for _, p := range found.all {
		if found.Signal(p.PID, number) && echo {
			env.Stdout.Printf("%s killed (pid %d)\n", p.Name, p.PID)
		}
	}
	if f.count {
		env.Stdout.Line(strconv.Itoa(len(found.all)))
	}
	return nil
}
