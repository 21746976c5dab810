package bash

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/internal/filemode"
	"github.com/computerfs/computerfs/sqlfs"
)

func (sh *shell) umaskBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "pS")
	if !ok {
		return statusUsage
	}
	if len(args) > 0 {
		mask, ok := sh.parseMask(args[0])
		if !ok {
			return 1
		} else if sh.fs = sh.fs.WithUmask(mask); !flags.has('S') {
			return 0
		}
	} else if flags.has('p') {
		sh.print("umask ", map[bool]string{true: "-S "}[flags.has('S')])
	}
	if !flags.has('S') {
		sh.printf("%04o\n", uint32(sh.fs.Umask()))
		return 0
	}
	allowed := filemode.String(^sh.fs.Umask() & 0o777)
	sh.print(strings.ReplaceAll("u="+allowed[1:4]+",g="+allowed[4:7]+",o="+allowed[7:], "-", ""), "\n")
	return 0
}

func (sh *shell) parseMask(text string) (sqlfs.Mode, bool) {
	if text != "" && isDigits(text[:1]) {
		mask, err := strconv.ParseUint(text, 8, 12)
		return sqlfs.Mode(mask) & 0o777, err == nil || sh.failf("%s: octal number out of range", text) == 0
	}
	change, err := filemode.Parse(text)
	if err != nil {
		return 0, sh.failf("`%s': invalid symbolic mode", text) == 0
	}
	return ^change.Apply(^sh.fs.Umask()&0o777, 0) & 0o777, true
}

func (sh *shell) timesBuiltin([]string) int {
	sh.print(formatTimes("%lU %lS\n%lU %lS\n", 0))
	return 0
}

// resourceLimit is what ulimit has been told. It is remembered, and [Limits] are what is enforced.
type resourceLimit struct{ soft, hard string }

var resources = [...]struct {
	letter            byte
	what, unit, start string
}{
	{'c', "core file size", "blocks, ", "0"}, {'d', "data seg size", "kbytes, ", ""},
	{'f', "file size", "blocks, ", ""}, {'l', "max locked memory", "kbytes, ", ""},
	{'m', "max memory size", "kbytes, ", ""}, {'n', "open files", "", "1024"}, {'s', "stack size", "kbytes, ", "8192"},
	{'t', "cpu time", "seconds, ", ""}, {'u', "max user processes", "", ""}, {'v', "virtual memory", "kbytes, ", ""},
}

func (sh *shell) ulimitBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "SHacdflmnstuv")
	if !ok {
		return statusUsage
	}
	chosen := cmp.Or(strings.NewReplacer("S", "", "H", "").Replace(flags.letters), "f")
	for _, resource := range resources {
		if !strings.ContainsAny(chosen, "a"+string(resource.letter)) {
			continue
		}
		start := cmp.Or(resource.start, "unlimited")
		limit := cmp.Or(sh.limits[resource.letter], resourceLimit{start, start})
		if len(args) > 0 && chosen != "a" {
			return sh.setLimit(resource.letter, limit, args[0], flags)
		}
		if len(chosen) > 1 || chosen == "a" {
			unit := "(" + resource.unit + "-" + string(resource.letter) + ")"
			sh.printf("%s%*s ", resource.what, 40-len(resource.what), unit)
		}
		sh.print(map[bool]string{false: limit.soft, true: limit.hard}[flags.last("SH") == 'H'], "\n")
	}
	return 0
}

func (sh *shell) setLimit(letter byte, limit resourceLimit, value string, flags flags) int {
	if _, err := strconv.ParseUint(value, 10, 64); err != nil && value != "unlimited" {
		return sh.failf("%s: invalid number", value)
	}
	if flags.has('S') || !flags.has('H') {
		limit.soft = value
	}
	if flags.has('H') || !flags.has('S') {
		limit.hard = value
	}
	limits := map[byte]resourceLimit{}
	maps.Copy(limits, sh.limits)
	limits[letter], sh.limits = limit, limits
	return 0
}
