package flags

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
)

// Secrets adds --secret.
func Secrets(cmd *cobra.Command, secrets *[]computerfs.Secret) {
	cmd.Flags().Var((*secretList)(secrets), "secret",
		"let scripts send your variable NAME to HOST in headers without seeing it, as `NAME@HOST` (repeatable)")
}

type secretList []computerfs.Secret

func (l *secretList) Set(text string) error {
	secret, err := computerfs.SecretFromEnv(text)
	if err != nil {
		return err
	}
	*l = append(*l, secret)
	return nil
}

func (l *secretList) String() string { return "" }

func (l *secretList) Type() string { return "NAME@HOST" }
