package binary

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
)

// summer is md5sum and its kin.
type summer struct {
	env *command.Env
	// algorithm is empty when cksum checks, and each line names its own.
	algorithm                   string
	binary, tagged, zero, check bool
	ignoreMissing, strict       bool
	// byLength lets the length of a listed sum choose among the SHA algorithms.
	byLength bool
	// verbosity is "quiet", "status", "warn" or empty.
	verbosity string
	buffer    []byte
}

// newHash returns nil for a name that it does not know.
func newHash(algorithm string) hash.Hash {
	switch algorithm {
	case "MD5":
		return md5.New()
	case "SHA1":
		return sha1.New()
	case "SHA224":
		return sha256.New224()
	case "SHA256":
		return sha256.New()
	case "SHA384":
		return sha512.New384()
	case "SHA512":
		return sha512.New()
	}
	return newBlake(algorithm)
}

func sumCommand(algorithm string) func(env *command.Env) error {
	return func(env *command.Env) error { return (&summer{env: env, algorithm: algorithm}).parseAndRun() }
}

func shasum(env *command.Env) error {
	s := &summer{env: env, algorithm: "SHA1", byLength: true}
	return s.parseAndRun(command.Func("-a --algorithm=BITS", func(bits string) error {
		if s.algorithm, s.byLength = "SHA"+bits, false; newHash(s.algorithm) == nil {
			return command.Usagef("Unrecognized algorithm")
		}
		return nil
	}, "1, which is the default, 224, 256, 384 or 512"))
}

func (s *summer) parseAndRun(more ...command.Option) error {
	names, err := s.env.Parse(slices.Concat(more, s.options(), []command.Option{
		command.Flag("-b --binary", &s.binary, "mark each name with *"),
		command.Set("-t --text", &s.binary, false, "do not"),
	})...)
	if err != nil {
		return err
	}
	if s.check && s.tagged {
		return command.Usagef("the --tag option is meaningless when verifying checksums")
	}
	return s.run(names)
}

func (s *summer) options() []command.Option {
	return []command.Option{
		command.Flag("-c --check", &s.check, "check the sums that the files list"),
		command.Flag("--tag", &s.tagged, "print ALGORITHM (NAME) = SUM"),
		command.Flag("-z --zero", &s.zero, "end lines with NUL, and escape nothing"),
		command.Flag("--ignore-missing", &s.ignoreMissing, "with -c, pass over missing files"),
		command.Set("--quiet", &s.verbosity, "quiet", "with -c, print only failures"),
		command.Set("--status", &s.verbosity, "status", "with -c, let the status tell"),
		command.Flag("--strict", &s.strict, "with -c, fail on a badly formed line"),
		command.Set("-w --warn", &s.verbosity, "warn", "with -c, name such lines"),
	}
}

func (s *summer) run(names []string) error {
	const onlyChecking = "the --%s option is meaningful only when verifying checksums"
	switch {
	case s.check:
		return s.env.EachInput(names, s.checkList)
	case s.ignoreMissing:
		return command.Usagef(onlyChecking, "ignore-missing")
	case s.verbosity != "":
		return command.Usagef(onlyChecking, s.verbosity)
	case s.strict:
		return command.Usagef(onlyChecking, "strict")
	}
	return s.env.EachInput(names, s.print)
}

func (s *summer) feed(to io.Writer, input *command.Input) (int64, error) {
	if s.buffer == nil {
		s.buffer = make([]byte, 64<<10)
	}
	return io.CopyBuffer(to, input, s.buffer)
}

func (s *summer) sum(algorithm string, input *command.Input) (string, error) {
	state := newHash(algorithm)
	_, err := s.feed(state, input)
	return hex.EncodeToString(state.Sum(nil)), err
}

// escapeName spells out what would break a line. The mark then opens the line.
func escapeName(name string) (mark, escaped string) {
	if !strings.ContainsAny(name, "\\\n\r") {
		return "", name
	}
	return `\`, strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
}

func (s *summer) print(input *command.Input) error {
	sum, err := s.sum(s.algorithm, input)
	if err != nil {
		return err
	}
	mark, name, end := "", input.Name, "\x00"
	if !s.zero {
		mark, name = escapeName(name)
		end = "\n"
	}
	switch {
	case s.tagged:
		s.env.Stdout.Text(mark + s.algorithm + " (" + name + ") = " + sum + end)
	case s.binary:
		s.env.Stdout.Text(mark + sum + " *" + name + end)
	default:
		s.env.Stdout.Text(mark + sum + "  " + name + end)
	}
	return nil
}
