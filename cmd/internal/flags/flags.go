// Package flags holds what the command lines of computerfs and computerfsd share.
package flags

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
)

// Shell adds the flags that say what the embedded shell's scripts may reach and use.
func Shell(cmd *cobra.Command, allowHosts *[]string, limits *computerfs.Limits) {
	flags := cmd.Flags()
	flags.StringArrayVar(allowHosts, "allow-host", nil,
		"let scripts connect to `HOST[:PORT]`, such as example.com or *.example.com (repeatable)")
	flags.Var((*Size)(&limits.MemoryBytes), "max-memory",
		"limit the memory of a script (default 1GiB), or of the linux backend's machine (default 4GiB)")
	flags.Var((*Size)(&limits.ScriptBytes), "max-script", "limit the size of a script (default 16MiB)")
	flags.Var((*Count)(&limits.CallDepth), "max-depth", "allow at most `N` nested calls in a script (default 1000)")
	flags.Var((*Count)(&limits.Jobs), "max-jobs",
		"allow a script at most `N` background processes and pipeline stages (default 1000)")
}

// GitIdentity adds the flags that say who commits by default.
func GitIdentity(cmd *cobra.Command, identity *computerfs.Identity) {
	cmd.Flags().StringVar(&identity.Name, "git-name", "", "the default author `NAME` for git commits")
	cmd.Flags().StringVar(&identity.Email, "git-email", "", "the default author `EMAIL` for git commits")
}
