package commit

import (
	"errors"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// Signing is the options that ask for a commit to be signed, or not. Nothing here can sign.
type Signing struct{ wanted *bool }

// Options returns the other options, and then -S and --no-gpg-sign.
func (s *Signing) Options(others ...command.Option) []command.Option {
	return append(others,
		command.Set("-S[KEY] --gpg-sign[=KEY]", &s.wanted, new(true), "fail: signing is not supported"),
		command.Set("--no-gpg-sign", &s.wanted, new(false), "overrule commit.gpgSign"))
}

// Check returns an error if the options, or else commit.gpgSign, ask for a signature.
func (s *Signing) Check(git *repo.Session) error {
	if s.wanted == nil && git.Config().Bool("commit.gpgSign", false) {
		return errors.New("the setting commit.gpgSign=true is not supported: pass --no-gpg-sign")
	}
	if s.wanted != nil && *s.wanted {
		return errors.New("--gpg-sign is not supported: nothing here can sign")
	}
	return nil
}
