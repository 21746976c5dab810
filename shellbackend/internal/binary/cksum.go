package binary

import (
	"hash/crc32"
	"math"
	"math/bits"
	"strings"

	"github.com/computerfs/computerfs/command"
)

func cksum(env *command.Env) error {
	s := summer{env: env, tagged: true}
	length := 0
	names, err := env.Parse(append(s.options(),
		command.Func("-a --algorithm=NAME", func(value string) error {
			value, err := command.Choose("--algorithm", value,
				"crc", "md5", "sha1", "sha224", "sha256", "sha384", "sha512", "blake2b")
			s.algorithm = strings.ToUpper(strings.TrimPrefix(value, "crc"))
			return err
		}, "crc, md5, sha1, sha224, sha256, sha384, sha512 or blake2b"),
		lengthOption(env, func(bits int) { length = bits }),
		command.Set("--untagged", &s.tagged, false, "print as md5sum does"),
	)...)
	if err != nil {
		return err
	}
	if strings.EqualFold(s.algorithm, blakeName) {
		s.algorithm = blakeOfLength(length)
	} else if length != 0 {
		return command.Errorf("--length is only supported with --algorithm=blake2b")
	}
	if s.algorithm != "" || s.check {
		return s.run(names)
	}
	end := "\n"
	if s.zero {
		end = "\x00"
	}
	return env.EachInput(names, func(input *command.Input) error {
		crc := posixCRC{state: math.MaxUint32}
		size, err := s.feed(&crc, input)
		if err != nil {
			return err
		}
		env.Stdout.Printf("%d %d", crc.finish(size), size)
		if len(names) > 0 {
			env.Stdout.Text(" " + input.Name)
		}
		env.Stdout.Text(end)
		return nil
	})
}

// posixCRC is the usual CRC-32 seen in a mirror, which lets the processor's instructions do the work.
type posixCRC struct {
	state    uint32
	mirrored []byte
}

func (c *posixCRC) Write(data []byte) (int, error) {
	c.mirrored = append(c.mirrored[:0], data...)
	for i, b := range c.mirrored {
		c.mirrored[i] = bits.Reverse8(b)
	}
	c.state = crc32.Update(c.state, crc32.IEEETable, c.mirrored)
	return len(data), nil
}

// finish adds the size, low byte first, as POSIX asks.
func (c *posixCRC) finish(size int64) uint32 {
	for ; size > 0; size >>= 8 {
		c.state = crc32.Update(c.state, crc32.IEEETable, []byte{bits.Reverse8(byte(size))})
	}
	return bits.Reverse32(c.state)
}
