package files

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
)

// scale says how ls, du and df print a number of bytes.
type scale struct {
	unit   int64
	suffix string
	// human, if set, picks a unit for each number.
	human func(int64) string
}

var (
	inBytes     = scale{unit: 1}
	inKibibytes = scale{unit: 1024}
	inMebibytes = scale{unit: 1 << 20}
)

func (s scale) format(bytes int64) string {
	if s.human != nil {
		return s.human(bytes)
	}
	return strconv.FormatInt(divideUp(bytes, s.unit), 10) + s.suffix
}

// scaleOptions returns -h, --si and --block-size, by the spellings that a command gives them.
func scaleOptions(set func(scale), si, block string) []command.Option {
	return []command.Option{
		command.Do("-h --human-readable", func() { set(scale{human: units.Human}) }, "print sizes such as 1.5K and 20M"),
		command.Do(si, func() { set(scale{human: units.HumanSI}) }, "as -h, in powers of 1000"),
		command.Func(block, func(text string) error {
			chosen, ok := parseScale(text)
			if !ok {
				return command.Errorf("invalid %s argument '%s'", strings.Fields(strings.Replace(block, "=", " ", 1))[0], text)
			}
			set(chosen)
			return nil
		}, "count in units of SIZE"),
	}
}

func parseScale(text string) (scale, bool) {
	switch text {
	case "human-readable":
		return scale{human: units.Human}, true
	case "si":
		return scale{human: units.HumanSI}, true
	}
	unit, err := units.Parse(strings.TrimPrefix(text, "'"))
	if err != nil || unit == 0 {
		return scale{}, false
	}
	chosen := scale{unit: unit}
	if unicode.IsLetter(rune(text[0])) {
		chosen.suffix = strings.Replace(strings.ToUpper(text[:1])+text[1:], "KB", "kB", 1)
	}
	return chosen, true
}

// scaleOfBlocks returns the default for counting blocks, which a command's own variable may set.
func scaleOfBlocks(env *command.Env, variable string) scale {
	if chosen, ok := parseScale(cmp.Or(env.Getenv(variable), env.Getenv("BLOCK_SIZE"), env.Getenv("BLOCKSIZE"))); ok {
		return chosen
	}
	if _, posix := env.Shell.LookupEnv("POSIXLY_CORRECT"); posix {
		return scale{unit: 512}
	}
	return inKibibytes
}

func divideUp(size, unit int64) int64 { return size/unit + min(size%unit, 1) }
