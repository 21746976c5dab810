// Package flags holds what the two programs' command lines share.
package flags

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
)

// Shell adds the flags that say what the embedded shell's scripts may reach and use.
func Shell(cmd *cobra.Command, allowHosts *[]string, limits *computerfs.Limits) {
	flags := cmd.Flags()
	flags.StringArrayVar(allowHosts, "allow-host", nil,
		"let scripts reach `HOST[:PORT]`, or *.example.com; repeat for more")
	flags.Var((*Size)(&limits.MemoryBytes), "max-memory",
		"the memory limit of a script (default 1GiB), or of the linux backend's machine (default 4GiB)")
	flags.Var((*Size)(&limits.ScriptBytes), "max-script", "the limit on a script's size (default 16MiB)")
	flags.Var((*Count)(&limits.CallDepth), "max-depth", "the limit of `N` nested calls (default 1000)")
	flags.Var((*Count)(&limits.Jobs), "max-jobs", "the limit of `N` running jobs (default 1000)")
}

// GitIdentity adds the flags that say who commits by default.
func GitIdentity(cmd *cobra.Command, identity *computerfs.Identity) {
	cmd.Flags().StringVar(&identity.Name, "git-name", "", "the default `NAME` on commits")
	cmd.Flags().StringVar(&identity.Email, "git-email", "", "the default `EMAIL` on commits")
}
