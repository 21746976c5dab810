package text

import (
	"bytes"
	"strings"

	"github.com/computerfs/computerfs/command"
)

func yes(env *command.Env) error {
	words, err := env.Parse()
	if err != nil {
		return err
	}
	if len(words) == 0 {
		words = []string{"y"}
	}
	line := []byte(strings.Join(words, " ") + "\n")
	block := bytes.Repeat(line, blockSize/len(line)+1)
	for {
		env.Stdout.Bytes(block)
	}
}
