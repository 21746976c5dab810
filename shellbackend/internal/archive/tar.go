package archive

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
)

const operations = "'-Acdtrux', '--delete' or"

// tarRun is a run of tar.
type tarRun struct {
	env *command.Env
	// operation is one of c, r, u, t, x and d, or D for --delete.
	operation byte
	archive   string
	format    codec.Format
	bySuffix  bool
	verbosity int
	operands  []tarOperand
	renamers  []renamer
	// transformKinds is the names that --transform changes unless its flags say otherwise.
	transformKinds string

	// These apply to the operands that follow them.
	current      tarOperand
	nullNames    bool
	idleExcludes []string // given after the last operand

	tarCreation
	tarMarks
	tarExtraction
	lister
	// removed holds the prefixes of names that have been reported.
	removed map[string]bool
	failed  bool
}

// tarOperand is a name, with the options that were in force at its place.
type tarOperand struct {
	name, dir string
	matching
	excludes []namePattern
	shallow  bool
	pattern  namePattern
	// found counts the members that have matched.
	found int
}

// fatal is an error after which tar cannot go on.
type fatal struct{ error }

func fatalf(format string, args ...any) error { return fatal{command.Errorf(format, args...)} }

// misuse is an error in the command line that tar finds itself, as opposed to its parser.
type misuse string

func (m misuse) Error() string { return string(m) }

func runTar(env *command.Env) error {
	t := &tarRun{env: env, archive: "-", current: tarOperand{dir: "."}, removed: map[string]bool{}}
	t.transformKinds = allNames
	t.zone, t.ownerWidth = datetime.Zone(env.Getenv("TZ")), 19
	err := t.run()
	env.CheckInterrupt()
	if _, misused := errors.AsType[misuse](err); misused {
		env.Warnf("%v\nTry 'tar --help' or 'tar --usage' for more information.", err)
		return command.Exit(2)
	}
	if _, ended := errors.AsType[fatal](err); ended {
		env.Warnf("%v", err)
		return errors.New("Error is not recoverable: exiting now")
	}
	if err == nil && t.failed {
		return errors.New("Exiting with failure status due to previous errors")
	}
	return err
}

func (t *tarRun) run() error {
	args, err := expandOldStyle(t.env.Args)
	if err != nil {
		return err
	}
	if _, err := (command.Parser{Options: t.options(), OnOperand: t.addOperand}).Parse(t.env, args); err != nil {
		return err
	}
	if t.bySuffix && t.format == codec.Plain {
		t.format, _ = codec.ByName(t.archive)
	}
	if t.occurrence > 0 && (len(t.operands) == 0 || !strings.ContainsRune("txd", rune(t.operation))) {
		return misuse("--occurrence needs names, and one of -t, -x and -d")
	}
	switch t.operation {
	case 0:
		return misuse("You must specify one of the " + operations + " '--test-label' options")
	case 'c':
		return t.create()
	case 'r', 'u', 'D':
		return t.revise()
	}
	return t.read()
}

// expandOldStyle turns "czf a.tgz" into "-c -z -f a.tgz".
func expandOldStyle(args []string) ([]string, error) {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args, nil
	}
	var expanded []string
	rest := args[1:]
	for _, letter := range args[0] {
		expanded = append(expanded, "-"+string(letter))
		if !strings.ContainsRune("fCTXHIK", letter) {
			continue
		}
		if len(rest) == 0 {
			return nil, misuse(fmt.Sprintf("Old option '%c' requires an argument.", letter))
		}
		expanded, rest = append(expanded, rest[0]), rest[1:]
	}
	return append(expanded, rest...), nil
}

func (t *tarRun) addOperand(name string) {
	operand := t.current
	operand.name = name
	operand.pattern = operand.compile(strings.TrimRight(name, "/"), false)
	t.operands, t.idleExcludes = append(t.operands, operand), nil
}

// complain reports a failure that tar goes on from.
func (t *tarRun) complain(format string, args ...any) {
	t.env.Fail(command.Errorf(format, args...))
	t.failed = true
}

// relative drops what would lead a name out of a directory, and says so the first time.
func (t *tarRun) relative(name, kind string) string {
	start := strings.LastIndex("/"+name+"/", "/../")
	rest := strings.TrimLeft(name, "/")
	if start >= 0 {
		rest = strings.TrimLeft(name[start+len(".."):], "/")
	}
	if prefix := name[:len(name)-len(rest)]; prefix != "" && !t.removed[kind+prefix] {
		t.removed[kind+prefix] = true
		t.env.Warnf("Removing leading `%s' from %s", prefix, kind)
	}
	return cmp.Or(rest, ".")
}

func (t *tarRun) parseTime(text string) (time.Time, error) {
	if strings.HasPrefix(text, "/") || strings.HasPrefix(text, ".") {
		attr, err := t.env.FS.Stat(text)
		return attr.Mtime, err
	}
	moment, err := datetime.Parse(text, time.Now().In(t.zone))
	if err != nil {
		return moment, misuse("Unknown date format " + wording.Quote(text))
	}
	return moment, nil
}
