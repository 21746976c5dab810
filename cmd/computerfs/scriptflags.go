package main

import (
	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
)

// scriptFlags say what scripts may reach and use. The commands that run scripts share them.
type scriptFlags struct {
	backend    string
	allowHosts []string
	limits     computerfs.Limits
}

func (s *scriptFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.backend, "backend", computerfs.ShellBackend,
		"the `NAME` of what runs scripts: shell (embedded) or linux (native programs, in bubblewrap)")
	s.registerShell(cmd)
}

func (s *scriptFlags) registerShell(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&s.allowHosts, "allow-host", nil,
		"let curl and git reach `HOST[:PORT]`, or *.example.com; repeat for more")
	flags.Var((*sizeFlag)(&s.limits.MemoryBytes), "max-memory", "a script's memory limit (default 1GiB)")
	flags.Var((*sizeFlag)(&s.limits.ScriptBytes), "max-script", "the limit on a script's size (default 16MiB)")
	flags.IntVar(&s.limits.CallDepth, "max-depth", 0, "the limit of `N` nested calls (default 1000)")
	flags.IntVar(&s.limits.Jobs, "max-jobs", 0, "the limit of `N` running jobs (default 1000)")
}

func (s *scriptFlags) options() (computerfs.Options, error) {
	return computerfs.Options{AllowHosts: s.allowHosts, Limits: s.limits}, nil
}
