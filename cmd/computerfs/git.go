package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/command"
)

func gitCommand(workspace *workspaceFlag) *cobra.Command {
	var options computerfs.Options
	cmd := &cobra.Command{
		Use:   "git [--allow-host HOST[:PORT]]... ARGS...",
		Short: "Run git in /workspace",
		Long: `Run the shell's git in /workspace, as a command of the log, and exit with its status.
It may reach a URL that you type, now or when you clone or add the remote. --allow-host grants
more: for a redirect, a submodule, or a remote that a script has set.
It takes GIT_AUTHOR_* and GIT_COMMITTER_* from your environment, and tokens from
COMPUTERFS_GIT_CREDENTIALS, as HOST=TOKEN or HOST=USER:PASSWORD. For ssh,
COMPUTERFS_GIT_SSH_KEY and COMPUTERFS_GIT_KNOWN_HOSTS name a private key and a known_hosts file.`,
		Example: `  computerfs git clone --depth 1 https://github.com/golang/example
  computerfs git -C example log --oneline
  computerfs git help`,
		// The arguments are git's, so cobra leaves ours among them.
		DisableFlagParsing: true, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := takeOwnFlags(cmd, args)
			if err != nil {
				return flags.UsageError(cmd, err)
			}
			if len(args) == 0 || len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
				return cmd.Help()
			}
			return workspace.with(options, func(w *computerfs.Workspace) error {
				result, err := w.ExecGit(cmd.Context(), computerfs.GitRequest{
					Args: args, Env: gitIdentityVariables(), Progress: isTerminal(os.Stderr),
					Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
				})
				return cmp.Or[error](err, command.Exit(result.ExitCode))
			})
		},
	}
	cmd.Flags().StringArrayVar(&options.AllowHosts, "allow-host", nil, "also reach `HOST[:PORT]`; repeat for more")
	return cmd
}

// takeOwnFlags parses the flags of ours that come first, and returns git's arguments.
func takeOwnFlags(cmd *cobra.Command, args []string) ([]string, error) {
	own := 0
	for own < len(args) {
		name, _, hasValue := strings.Cut(args[own], "=")
		if name == "-w" || name == "--workspace" || name == "--allow-host" {
			own++
			if !hasValue {
				own = min(own+1, len(args))
			}
		} else if strings.HasPrefix(name, "-w") {
			own++
		} else {
			break
		}
	}
	cmd.Flags().AddFlagSet(cmd.InheritedFlags())
	return args[own:], cmd.Flags().Parse(args[:own])
}

func gitIdentityVariables() map[string]string {
	variables := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "GIT_AUTHOR_") || strings.HasPrefix(name, "GIT_COMMITTER_") {
			variables[name] = value
		}
	}
	return variables
}
