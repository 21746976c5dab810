package text

import (
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/ascii"
	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/order"
)

// sortKey is a key as it was written. Its letters are resolved once all options are known.
type sortKey struct {
	order.Key
	letters string
}

const orderLetters = "bdfgiMhnRrV"

func (s *sorter) options() []command.Option {
	letter := func(spelling, help string) command.Option {
		return command.Do(spelling, func() { s.letters += spelling[1:2] }, help)
	}
	return []command.Option{
		letter("-b --ignore-leading-blanks", "skip the blanks that start a key"),
		letter("-d --dictionary-order", "compare only blanks, letters and digits"),
		letter("-f --ignore-case", "ignore case"),
		letter("-g --general-numeric-sort", "compare floating-point numbers"),
		letter("-i --ignore-nonprinting", "compare only printable bytes"),
		letter("-M --month-sort", "compare month names"),
		letter("-h --human-numeric-sort", "compare sizes such as 2K and 1G"),
		letter("-n --numeric-sort", "compare decimal numbers"),
		letter("-R --random-sort", "shuffle, keeping equal keys together"),
		letter("-r --reverse", "reverse the order"),
		letter("-V --version-sort", "compare version numbers"),
		command.Func("--sort=WORD", s.setKind, "general-numeric, human-numeric, month, numeric, random or version"),
		command.Text("--random-source=FILE", &s.randomSource, "seed -R from FILE"),
		command.Set("-c", &s.check, "diagnose-first", "only check the order, and name the first line out of it"),
		command.Set("-C", &s.check, "quiet", "only check the order"),
		command.Func("--check[=HOW]", func(value string) (err error) {
			s.check, err = command.Choose("--check", cmp.Or(value, "d"), "quiet", "silent", "diagnose-first")
			return err
		}, "-c, or with quiet, -C"),
		command.Text("--files0-from=FILE", &s.list, "take the names, each ended by NUL, from FILE"),
		command.Func("-k --key=KEY", s.addKey, "compare FIELD[.BYTE][LETTERS][,FIELD[.BYTE][LETTERS]]"),
		command.Flag("-m --merge", &s.merge, "merge files that are sorted already"),
		command.Text("-o --output=FILE", &s.output, "write to FILE, which may be an input"),
		command.Flag("-s --stable", &s.order.KeysOnly, "leave lines with equal keys as they came"),
		command.Func("-S --buffer-size=SIZE", s.setMemory, "use less memory before spilling to a file"),
		command.Func("-t --field-separator=BYTE", s.setSeparator, "fields are split at BYTE, not at blanks"),
		command.Text("-T --temporary-directory=DIR", &s.scratchDir, "spill to DIR, not $TMPDIR or /tmp"),
		command.Func("--parallel=N", s.setCores, "use at most N cores"),
		command.Flag("-u --unique", &s.unique, "print the first of lines with equal keys"),
		zeroOption(&s.delimiter),
	}
}

func (s *sorter) setKind(word string) error {
	word, err := command.Choose("--sort", word,
		"general-numeric", "human-numeric", "month", "numeric", "random", "version")
	if err == nil {
		s.letters += strings.NewReplacer("m", "M", "r", "R", "v", "V").Replace(word[:1])
	}
	return err
}

func (s *sorter) setMemory(value string) error {
	if strings.HasSuffix(value, "%") {
		return nil
	}
	spelled := value
	if skipDigits(value, 0) == len(value) {
		spelled += "K"
	}
	size, err := units.Parse(strings.TrimSuffix(spelled, "b"))
	if err != nil {
		return command.Errorf("invalid -S argument '%s'", value)
	}
	s.memory = int(min(max(size, blockSize), int64(memoryShare(s.env, sortMemory))))
	return nil
}

func (s *sorter) setCores(value string) (err error) {
	if s.order.Cores, err = strconv.Atoi(value); err != nil || s.order.Cores < 0 {
		return command.Errorf("invalid --parallel argument '%s'", value)
	}
	if s.order.Cores == 0 {
		return errors.New("number in parallel must be nonzero")
	}
	return nil
}

func (s *sorter) setSeparator(value string) error {
	separator, err := parseTab(s.env, value)
	if err == nil && s.order.Separator != nil && s.order.Separator[0] != separator[0] {
		return errors.New("incompatible tabs")
	}
	s.order.Separator = separator
	return err
}

func (s *sorter) addKey(spec string) error {
	key := sortKey{Key: order.Key{Start: order.Position{Byte: 1}}}
	rest, err := key.readPosition(s.env, &key.Start, spec, spec, "invalid number at field start")
	if err == nil && key.Start.Byte == 0 {
		err = badKey(s.env, "character offset is zero", spec)
	}
	if end, found := strings.CutPrefix(rest, ","); found && err == nil {
		rest, err = key.readPosition(s.env, &key.End, end, spec, "invalid number after ','")
	}
	if err == nil && rest != "" {
		err = badKey(s.env, "stray character in field spec", spec)
	}
	s.keys = append(s.keys, key)
	return err
}

func badKey(env *command.Env, reason, spec string) error {
	return command.Errorf("%s: invalid field specification %s", reason, wording.Cite(env, spec))
}

func (k *sortKey) readPosition(
	env *command.Env, position *order.Position, text, spec, complaint string,
) (rest string, err error) {
	const badCount = "%s: invalid count at start of %s"
	var found bool
	if position.Field, rest, found = cutNumber(text); !found {
		return "", command.Errorf(badCount, complaint, wording.Cite(env, text))
	}
	if position.Field == 0 {
		return "", badKey(env, "field number is zero", spec)
	}
	if text, found = strings.CutPrefix(rest, "."); found {
		if position.Byte, rest, found = cutNumber(text); !found {
			return "", command.Errorf(badCount, "invalid number after '.'", wording.Cite(env, text))
		}
	}
	after := strings.TrimLeft(rest, orderLetters)
	letters := rest[:len(rest)-len(after)]
	k.letters, position.SkipBlanks = k.letters+letters, strings.Contains(letters, "b")
	return after, nil
}

// resolve builds the order. A key with no letters of its own takes the command's.
func (s *sorter) resolve() error {
	if len(s.keys) == 0 && strings.Trim(s.letters, "r") != "" {
		s.keys = []sortKey{{Key: order.Key{Start: order.Position{Field: 1, Byte: 1}}}}
	}
	for _, key := range s.keys {
		if key.letters == "" {
			blanks := strings.Contains(s.letters, "b")
			key.letters, key.Start.SkipBlanks, key.End.SkipBlanks = s.letters, blanks, blanks
		}
		if err := key.applyLetters(); err != nil {
			return err
		}
		s.order.Keys = append(s.order.Keys, key.Key)
	}
	s.order.Reverse, s.order.KeysOnly = strings.Contains(s.letters, "r"), s.order.KeysOnly || s.unique
	random, err := newRandom(s.env, s.randomSource)
	if err == nil {
		s.order.Seed = random.Uint64()
	}
	return err
}

func (k *sortKey) applyLetters() error {
	var given []byte
	for _, letter := range []byte("dfghiMnVR") {
		if strings.IndexByte(k.letters, letter) >= 0 {
			given = append(given, letter)
		}
	}
	kinds := 0
	for _, letter := range given {
		switch letter {
		case 'd':
			k.Keep = func(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) || isBlank(c) }
		case 'i':
			if k.Keep == nil {
				k.Keep = ascii.IsPrint
			}
		case 'f':
			k.FoldCase = true
		case 'V', 'R':
			k.Kind = order.Kind(letter)
		default:
			k.Kind = order.Kind(letter)
			kinds++
		}
	}
	k.Reverse = strings.Contains(k.letters, "r")
	if kinds > 1 || kinds == 1 && strings.ContainsAny(k.letters, "diRV") {
		return command.Errorf("options '-%s' are incompatible", given)
	}
	return nil
}

// newRandom is seeded by the start of the named file, or by chance if there is none.
func newRandom(env *command.Env, source string) (*rand.Rand, error) {
	if source == "" {
		return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), nil
	}
	input, err := env.Open(source)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	var seed [32]byte
	if n, err := io.ReadFull(input, seed[:]); n == 0 {
		return nil, command.Errorf("%s: cannot read a seed: %w", wording.Quote(source), err)
	}
	return rand.New(rand.NewChaCha8(seed)), nil
}
