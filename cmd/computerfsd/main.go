// Command computerfsd serves a directory of workspaces over HTTP, one for each agent.
package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/server"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/pure/version"
)

func main() {
	if err := rootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "computerfsd:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	config := server.Config{
		Idle: time.Minute, SessionIdle: time.Hour, Stall: time.Minute,
		MaxOpen: 256, MaxRunning: 64, MaxBody: 32 << 20, MaxUpload: 1 << 30, MaxArchivePaths: 250_000,
		Logger: slog.New(slog.NewJSONHandler(os.Stderr, nil)),
	}
	serving := serveOptions{drain: 30 * time.Second}
	var quota flags.Quota
	cmd := &cobra.Command{
		Use:   "computerfsd --dir DIR [flags]",
		Short: "Serve a directory of workspaces over HTTP",
		Long: `Serve a directory of workspaces over HTTP. The server prints its address when it is ready, and
shuts down gracefully on SIGTERM.

Every API request except /healthz needs a bearer token: either the value of $COMPUTERFS_TOKEN, or a
token that the server has issued for one workspace.`,
		Example:       `  COMPUTERFS_TOKEN=$(openssl rand -hex 16) computerfsd --dir ./workspaces`,
		Version:       version.String(),
		Args:          flags.NoOtherCommand,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config.Options.Quota = int64(quota.Size)
			if err := completeMaxDir(&config, serving.replicas); err != nil {
				return err
			}
			if err := complete(&config); err != nil {
				return err
			}
			if err := checkBackend(cmd.Context(), config); err != nil {
				return err
			}
			return serve(cmd.Context(), config, serving)
		},
	}
	set := cmd.Flags()
	set.StringVar(&config.Dir, "dir", "", "keep the workspaces in `DIR`, each as NAME.db")
	set.StringVar(&serving.listen, "listen", "127.0.0.1:7420", "listen on `ADDR`: HOST:PORT, or unix:PATH")
	set.Var((*flags.Duration)(&serving.drain), "drain", "after SIGTERM, give requests and jobs this `TIME` to finish")
	set.BoolVar(&serving.watchStdin, "exit-with-stdin", false, "shut down when stdin closes, as when the parent exits")
	set.Var((*flags.Duration)(&config.Idle), "idle", "close a workspace after this `TIME` with no request or job")
	set.Var((*flags.Duration)(&config.SessionIdle), "session-idle",
		"use this `TIME` instead of --idle for a workspace with a session or unread job output")
	set.Var((*flags.Count)(&config.MaxOpen), "max-open", "keep at most `N` workspaces open")
	set.Var((*flags.Count)(&config.MaxRunning), "max-running",
		"run at most `N` scripts at once, of which three quarters may be jobs")
	set.Var((*flags.Count)(&config.MaxRunningEach), "max-running-each",
		"run at most `N` scripts at once in each workspace (default half of --max-running)")
	set.Var((*flags.Size)(&config.MaxDir), "max-dir",
		"with --replica, evict cached workspaces when --dir exceeds this size (default 20GB)")
	set.Var((*flags.Size)(&config.MaxBody), "max-body", "limit the size of a JSON request")
	set.Var((*flags.Size)(&config.MaxUpload), "max-upload", "limit the size of an uploaded file or archive")
	set.Var(&quota, "quota", "limit the stored bytes of each new workspace (default 10GB)")
	flags.GitIdentity(cmd, &config.Options.GitIdentity)
	flags.Shell(cmd, &config.Options.AllowHosts, &config.Options.Limits)
	flags.MachineLimits(cmd, &config.Options.Linux)
	flags.Secrets(cmd, &config.Options.Secrets)
	addBackendFlags(cmd, &config)
	serving.tls.addFlags(cmd)
	serving.previews.addFlags(cmd)
	serving.replicas.addFlags(cmd)
	cmd.SetFlagErrorFunc(flags.UsageError)
	flags.SaySubcommand(cmd)
	cmd.AddCommand(restoreCommand(&serving.replicas))
	cmd.CompletionOptions.DisableDefaultCmd = true
	return cmd
}

// complete checks the flags, and adds what the environment gives.
func complete(config *server.Config) error {
	// Attached buckets have variables of their own, so that the replica's keys never serve one.
	config.Options.Buckets = computerfs.BucketAccess{
		AccessKeyID:     os.Getenv("COMPUTERFS_ATTACH_ACCESS_KEY_ID"),
		SecretAccessKey: os.Getenv("COMPUTERFS_ATTACH_SECRET_ACCESS_KEY"),
		SessionToken:    os.Getenv("COMPUTERFS_ATTACH_SESSION_TOKEN"),
		Region:          os.Getenv("COMPUTERFS_ATTACH_REGION"),
		Endpoint:        os.Getenv("COMPUTERFS_ATTACH_ENDPOINT_URL"),
	}
	switch config.Token = os.Getenv("COMPUTERFS_TOKEN"); {
	case config.Dir == "":
		return errors.New("--dir is missing: name the directory that holds the workspaces")
	case config.Token == "":
		return errors.New("COMPUTERFS_TOKEN is not set: set it to the secret that callers must send")
	}
	if config.MaxRunningEach > config.MaxRunning {
		return fmt.Errorf("--max-running-each cannot exceed --max-running (%d)", config.MaxRunning)
	}
	credentials, err := computerfs.GitCredentialsFromEnv()
	if err != nil {
		return err
	}
	config.Options.GitCredentials = credentials
	if config.Options.GitSSH, err = computerfs.GitSSHFromEnv(); err != nil {
		return err
	}
	if _, err := network.Allow(config.Options.AllowHosts...); err != nil {
		return err
	}
	return os.MkdirAll(config.Dir, 0o700)
}
