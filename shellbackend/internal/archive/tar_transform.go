package archive

import (
	"errors"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/sed"
)

// The kinds of name that --transform can change, by the letters of its flags.
const (
	memberName     = "r"
	symlinkTarget  = "s"
	hardLinkTarget = "h"
	allNames       = memberName + symlinkTarget + hardLinkTarget
)

type renamer struct {
	kinds  string
	rename func(name string) (string, error)
}

var errTransform = errors.New("Invalid transform expression")

// addTransform reads s commands and "flags=" settings, parted by semicolons.
func (t *tarRun) addTransform(script string) error {
	for script != "" {
		if rest, found := strings.CutPrefix(script, "flags="); found {
			var flags string
			flags, script, _ = strings.Cut(rest, ";")
			if t.transformKinds, flags = applyKinds("", flags); flags != "" {
				return errTransform
			}
			continue
		}
		end := substitutionEnd(script)
		if end < 0 {
			return errTransform
		}
		flags, rest, _ := strings.Cut(script[end:], ";")
		kinds, flags := applyKinds(t.transformKinds, flags)
		rename, err := sed.Renamer(t.env, script[:end]+strings.ReplaceAll(flags, "x", ""), strings.Contains(flags, "x"))
		if err != nil {
			return err
		}
		t.renamers, script = append(t.renamers, renamer{kinds, rename}), rest
	}
	return nil
}

// substitutionEnd returns the offset after the third delimiter of an s command, or -1.
func substitutionEnd(script string) int {
	for at, seen := 2, 1; at < len(script) && script[0] == 's'; at++ {
		switch script[at] {
		case '\\':
			at++
		case script[1]:
			seen++
		}
		if seen == 3 {
			return at + 1
		}
	}
	return -1
}

// applyKinds adds the kinds that flags name in lower case, and drops those in upper case.
func applyKinds(kinds, flags string) (changed, otherFlags string) {
	for _, flag := range strings.Split(flags, "") {
		switch lower := strings.ToLower(flag); {
		case !strings.Contains(allNames, lower):
			otherFlags += flag
		case flag == lower:
			kinds += flag
		default:
			kinds = strings.ReplaceAll(kinds, lower, "")
		}
	}
	return kinds, otherFlags
}

func (t *tarRun) renamed(name, kind string) (_ string, err error) {
	for _, r := range t.renamers {
		if err == nil && strings.Contains(r.kinds, kind) {
			name, err = r.rename(name)
		}
	}
	return name, err
}
