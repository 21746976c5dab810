package bash

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

func (sh *shell) mapfileBuiltin(args []string) int {
	flags, names, ok := sh.parseFlags(args, "td:n:O:s:u:C:c:")
	if !ok {
		return statusUsage
	}
	name := append(names, "MAPFILE")[0]
	input, delimiter, inputOK := sh.inputOptions(&flags)
	limit, limitOK := sh.countOption(&flags, 'n', 0, "line count")
	skip, skipOK := sh.countOption(&flags, 's', 0, "line count")
	origin, originOK := sh.countOption(&flags, 'O', 0, "array origin")
	quantum, quantumOK := sh.countOption(&flags, 'c', 5000, "callback quantum")
	switch {
	case !inputOK || !limitOK || !skipOK || !originOK || !quantumOK:
		return 1
	case quantum == 0:
		return sh.failf("0: invalid callback quantum")
	case !script.IsName(name):
		return sh.invalidName(name)
	case !flags.has('O') && !sh.setArray(name, nil):
		return 1
	}
	var line []byte
	for count := -skip; limit == 0 || count < limit; count++ {
		if line, _ = sh.readThrough(input, line[:0], delimiter); len(line) == 0 {
			break
		}
		if count < 0 {
			continue
		}
		if flags.has('t') {
			line = bytes.TrimSuffix(line, []byte{delimiter})
		}
		text, _, _ := strings.Cut(string(line), "\x00")
		if flags.has('C') && (count+1)%quantum == 0 {
			sh.evaluateScript(flags.value('C')+" "+strconv.FormatInt(origin+count, 10)+" "+singleQuote(text), sh.line, "eval")
		}
		to := sh.resolve(name, nil)
		if to.variable.Is(vars.Associative) || !sh.writable(to) {
			return sh.failf("%s: not an indexed array", name)
		}
		sh.storeIndex(to, origin+count, element{value: text})
		sh.checkMemory()
	}
	return 0
}
