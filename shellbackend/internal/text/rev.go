package text

import (
	"unicode/utf8"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/arguments"
)

func rev(env *command.Env) error {
	names, err := env.Parse()
	if err != nil {
		return err
	}
	out, wide := env.Stdout, !env.ByteLocale()
	reverse := func(line []byte, ended bool) {
		for end := len(line); end > 0; {
			size := 1
			if line[end-1] >= utf8.RuneSelf && wide {
				_, size = utf8.DecodeLastRune(line[:end])
				out.Bytes(line[end-size : end])
			} else {
				out.Byte(line[end-1])
			}
			end -= size
		}
		if ended {
			out.Byte('\n')
		}
	}
	for _, name := range arguments.OrStdin(names) {
		if _, err := env.FS.Stat(name); err != nil && name != "-" {
			env.Fail(command.Errorf("cannot open %s: %w", name, err))
		} else if err := eachLine(env, []string{name}, '\n', reverse); err != nil {
			return err
		}
	}
	return nil
}
