package bash

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
)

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
		if flags.last("SH") == 'H' {
			sh.print(limit.hard, "\n")
		} else {
			sh.print(limit.soft, "\n")
		}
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
