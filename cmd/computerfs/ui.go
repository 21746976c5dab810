package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfs/internal/checkout"
	"github.com/computerfs/computerfs/cmd/internal/flags"
	"github.com/computerfs/computerfs/cmd/internal/page"
)

func uiCommand(workspace *workspaceFlag) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "ui [--listen ADDR]",
		Short: "Serve a web page for reviewing, undoing and exporting changes",
		Long: `Serve a web page for reviewing, undoing and exporting changes, until you press Ctrl-C.
The first line of output is the page's URL. Anyone who has that URL has full use of the page.`,
		Example: `  computerfs ui
  computerfs ui --listen 127.0.0.1:7777`,
		Args: flags.Operands(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, err := listenOnLoopback(address)
			if err != nil {
				return err
			}
			defer listener.Close()
			return workspace.withExisting(func(w *computerfs.Workspace) error {
				if pair, found := checkout.PairOf(w.FS()); found { // the page can export
					if err := refuseInsideRun(w, pair.HostDir); err != nil {
						return err
					}
				}
				return servePage(cmd.Context(), w, listener)
			})
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:0", "listen on `ADDR`, on loopback; port 0 picks a free port")
	return cmd
}

func listenOnLoopback(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("--listen takes an address such as 127.0.0.1:7777, not %q", address)
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	if !page.IsLoopback(host) {
		return nil, fmt.Errorf("--listen takes only a loopback address, not %s: from another computer, use ssh -L", host)
	}
	return net.Listen("tcp", net.JoinHostPort(host, port))
}

// pageName prefers the checkout's name, as run gives every workspace's file the same one.
func pageName(w *computerfs.Workspace) string {
	if pair, found := checkout.PairOf(w.FS()); found {
		return filepath.Base(pair.HostDir)
	}
	return filepath.Base(w.Path())
}

func servePage(ctx context.Context, w *computerfs.Workspace, listener net.Listener) error {
	local := page.Local{
		API:   page.API{Workspace: w, Name: pageName(w), Exports: &page.Exports{}},
		Token: rand.Text(),
	}
	// A browser never sends what follows the "#", so the token is in no log.
	if _, err := fmt.Printf("http://%s/#token=%s\n", listener.Addr(), local.Token); err != nil {
		return err
	}
	if isTerminal(os.Stderr) {
		warn("open that in a browser; Ctrl-C stops the page")
	}
	server := &http.Server{
		Handler:           local,
		ReadHeaderTimeout: time.Minute,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// Every request has ended with ctx. A browser's spare connections are not worth a long wait.
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if server.Shutdown(patience) != nil {
		return server.Close()
	}
	return nil
}
