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
		Short: "Run the built-in git in /workspace",
		Long: `Run the built-in git in /workspace, and exit with its status. The call is logged, and can be undone.

Git may connect to a URL that you type, whether now or earlier in "clone" or "remote add".
Use --allow-host for any other host: that of a redirect, a submodule, or a remote set by a script.

These environment variables are read:
  GIT_AUTHOR_*, GIT_COMMITTER_*   the identity for commits
  COMPUTERFS_GIT_CREDENTIALS      tokens, as HOST=TOKEN or HOST=USER:PASSWORD
  COMPUTERFS_GIT_SSH_KEY          the path of a private key for ssh
  COMPUTERFS_GIT_KNOWN_HOSTS      the path of a known_hosts file for ssh`,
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
	cmd.Flags().StringArrayVar(&options.AllowHosts, "allow-host", nil,
		"also let git connect to `HOST[:PORT]` (repeatable)")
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
