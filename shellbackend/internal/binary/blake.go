package binary

import (
	"hash"
	"strconv"
	"strings"

	"golang.org/x/crypto/blake2b"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// blakeName is the algorithm at its full length. A shorter one is like "BLAKE2b-128".
const blakeName = "BLAKE2b"

func blakeOfLength(bits int) string {
	if bits == 0 || bits == 8*blake2b.Size {
		return blakeName
	}
	return blakeName + "-" + strconv.Itoa(bits)
}

func isBlake(algorithm string) bool { return strings.HasPrefix(algorithm, blakeName) }

// newBlake returns nil for a name that is not of this algorithm.
func newBlake(algorithm string) hash.Hash {
	bits := 8 * blake2b.Size
	if algorithm != blakeName {
		length, found := strings.CutPrefix(algorithm, blakeName+"-")
		bits, _ = strconv.Atoi(length) // 0 is refused below
		if !found || bits%8 != 0 {
			return nil
		}
	}
	state, err := blake2b.New(bits/8, nil)
	if err != nil {
		return nil
	}
	return state
}

func lengthOption(env *command.Env, set func(bits int)) command.Option {
	return command.Func("-l --length=BITS", func(text string) error {
		bits, err := strconv.ParseUint(text, 10, 31)
		invalid := "invalid length: " + wording.Cite(env, text)
		switch {
		case err != nil:
			return command.Errorf("%s", invalid)
		case bits%8 != 0:
			return command.Errorf("%s\n%s: length is not a multiple of 8", invalid, env.Name)
		case bits > 8*blake2b.Size:
			return command.Errorf("%s\n%s: maximum digest length for %s is 512 bits",
				invalid, env.Name, wording.Cite(env, blakeName))
		}
		set(int(bits))
		return nil
	}, "the length of a BLAKE2b sum: a multiple of 8, up to 512")
}

func b2sum(env *command.Env) error {
	s := &summer{env: env, algorithm: blakeName}
	return s.parseAndRun(lengthOption(env, func(bits int) { s.algorithm = blakeOfLength(bits) }))
}
