package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
)

// scriptFlags say what scripts may reach and use. The commands that run scripts share them.
type scriptFlags struct {
	backend    string
	allowHosts []string
	secrets    []computerfs.Secret
	published  publications
	linux      computerfs.LinuxOptions
	limits     computerfs.Limits
}

func (s *scriptFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.backend, "backend", computerfs.ShellBackend,
		"run scripts on the backend `NAME`: shell (embedded) or linux (native programs in a sandbox)")
	cmd.Flags().StringVar(&s.linux.RootFS, "rootfs", "",
		"linux backend: use the image unpacked in `DIR` instead of the host's system directories")
	cmd.Flags().StringArrayVar(&s.linux.ReadOnlyBinds, "ro-bind", nil,
		"linux backend: add a host path, read-only, as `PATH[:AT]`, where AT is its path inside (repeatable)")
	cmd.Flags().BoolVar(&s.linux.Network, "network", false, "linux backend: give scripts the host's whole network")
	flags.Shell(cmd, &s.allowHosts, &s.limits)
	flags.MachineLimits(cmd, &s.linux)
	flags.Secrets(cmd, &s.secrets)
	cmd.Flags().Var(&s.published, "publish",
		"linux backend: forward 127.0.0.1:HOSTPORT on the host to PORT in the machine (repeatable)")
}

func (s *scriptFlags) options() (computerfs.Options, error) {
	options := computerfs.Options{AllowHosts: s.allowHosts, Secrets: s.secrets, Limits: s.limits, Linux: s.linux}
	switch linux := s.backend == computerfs.LinuxBackend; {
	case !linux && s.backend != computerfs.ShellBackend:
		return options, fmt.Errorf("there is no backend %q: choose shell or linux", s.backend)
	case linux && s.linux.Network && len(s.allowHosts)+len(s.secrets) > 0:
		return options, errors.New("--allow-host and --secret do not work with --network, " +
			"which shares all of the host's network: leave that out")
	case linux && s.limits != computerfs.Limits{MemoryBytes: s.limits.MemoryBytes}:
		return options, errors.New("--max-script, --max-depth and --max-jobs " +
			"apply to the embedded shell, not the linux backend")
	case !linux && (s.linux.Processes != 0 || s.linux.CPUs != 0):
		return options, errors.New("--max-processes and --max-cpus need --backend linux; the embedded shell takes --max-jobs")
	case !linux && s.linux.Network:
		return options, errors.New("--network needs --backend linux; the embedded shell takes --allow-host HOST")
	case !linux && s.linux.RootFS != "":
		return options, errors.New("--rootfs needs --backend linux; the embedded shell runs only built-in programs")
	case !linux && len(s.linux.ReadOnlyBinds) > 0:
		return options, errors.New("--ro-bind needs --backend linux; the embedded shell cannot access host files")
	}
	return options, s.published.check(s.backend, s.linux.Network)
}

func (s *scriptFlags) reachNetwork() bool { return s.linux.Network || len(s.allowHosts) > 0 }
