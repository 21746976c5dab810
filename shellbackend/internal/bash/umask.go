package bash

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/filemode"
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
		}
		sh.fs = sh.fs.WithUmask(mask)
		if !flags.has('S') {
			return 0
		}
	} else if flags.has('p') && flags.has('S') {
		sh.print("umask -S ")
	} else if flags.has('p') {
		sh.print("umask ")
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
		return sqlfs.Mode(mask) & 0o777, err == nil || sh.rejectf("%s: octal number out of range", text)
	}
	change, err := filemode.Parse(text)
	if err != nil {
		return 0, sh.rejectf("`%s': invalid symbolic mode", text)
	}
	return ^change.Apply(^sh.fs.Umask()&0o777, 0) & 0o777, true
}
