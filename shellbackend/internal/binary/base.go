package binary

import (
	"bytes"
	"cmp"
	"encoding/base32"
	"encoding/base64"
	"errors"
	"io"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

// blockSize is a whole number of groups in both base 32 and base 64.
const blockSize = 60 << 10

var errInvalidInput = errors.New("invalid input")

// radixCoder is base64 or base32.
type radixCoder struct {
	alphabet string
	// Each letter holds bits, and a padded group has groupSize letters.
	bits, groupSize int
	encode          func(out, data []byte) []byte

	out           *command.Output
	ignoreGarbage bool
	// These describe the group being decoded.
	pending, pendingBits, letters, padding int
}

func base64Command(env *command.Env) error {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	return (&radixCoder{alphabet: alphabet, bits: 6, groupSize: 4, encode: base64.StdEncoding.AppendEncode}).run(env)
}

func base32Command(env *command.Env) error {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	return (&radixCoder{alphabet: alphabet, bits: 5, groupSize: 8, encode: base32.StdEncoding.AppendEncode}).run(env)
}

func (r *radixCoder) run(env *command.Env) error {
	r.out = env.Stdout
	decode, wrap := false, 76
	names, err := env.Parse(
		command.Flag("-d --decode", &decode, "decode"),
		command.Flag("-i --ignore-garbage", &r.ignoreGarbage, "skip what is not of the alphabet"),
		command.Func("-w --wrap=N", func(value string) (err error) {
			if wrap, err = strconv.Atoi(value); err != nil || wrap < 0 {
				return command.Errorf("invalid wrap size: %s", wording.Cite(env, value))
			}
			return nil
		}, "lines of N letters, not 76; 0 for no newline"),
	)
	if err := cmp.Or(err, arguments.Check(env, names, 0, 1)); err != nil {
		return err
	}
	return env.EachInput(names, func(input *command.Input) error {
		if decode {
			return r.decodeAll(input)
		}
		return r.encodeAll(input, wrap)
	})
}

func (r *radixCoder) encodeAll(input io.Reader, wrap int) error {
	block, column := make([]byte, blockSize), 0
	var letters []byte
	for {
		n, err := readFull(input, block)
		letters = r.encode(letters[:0], block[:n])
		rest := letters
		for ; wrap > 0 && len(rest) >= wrap-column; rest, column = rest[wrap-column:], 0 {
			r.out.Bytes(rest[:wrap-column])
			r.out.Byte('\n')
		}
		r.out.Bytes(rest)
		column += len(rest)
		if n < len(block) {
			if wrap > 0 && column > 0 {
				r.out.Byte('\n')
			}
			return err
		}
	}
}

// decodeAll prints all that comes before a mistake, and takes padding in the middle, as GNU does.
func (r *radixCoder) decodeAll(input io.Reader) error {
	values := bytes.Repeat([]byte{0xff}, 256)
	for value, letter := range []byte(r.alphabet) {
		values[letter] = byte(value)
	}
	block := make([]byte, blockSize)
	for {
		n, err := readFull(input, block)
		for rest := r.decodeRun(block[:n], values); len(rest) > 0; rest = r.decodeRun(rest[1:], values) {
			switch letter := rest[0]; {
			case letter == '=' && r.letters > 0 && r.pendingBits < r.bits:
				if r.padding++; r.letters+r.padding == r.groupSize {
					r.pendingBits, r.letters, r.padding = 0, 0, 0
				}
			case letter != '\n' && (!r.ignoreGarbage || values[letter] != 0xff || letter == '='):
				return errInvalidInput
			}
		}
		if n < len(block) && r.letters > 0 {
			return cmp.Or(err, errInvalidInput)
		}
		if n < len(block) {
			return err
		}
	}
}

// decodeRun prints what the letters at the start of text stand for, and returns the rest.
func (r *radixCoder) decodeRun(text, values []byte) []byte {
	pending, pendingBits, bits := r.pending, r.pendingBits, r.bits
	read, written := 0, 0
	for ; r.padding == 0 && read < len(text) && values[text[read]] != 0xff; read++ {
		pending = pending<<(bits&7) | int(values[text[read]])
		if pendingBits += bits; pendingBits >= 8 {
			pendingBits -= 8
			text[written] = byte(pending >> (pendingBits & 7))
			written++
		}
	}
	r.out.Bytes(text[:written])
	r.pending, r.pendingBits, r.letters = pending, pendingBits, (r.letters+read)%r.groupSize
	return text[read:]
}
