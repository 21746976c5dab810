package main

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/cmd/computerfsd/internal/server"
)

// previewOptions are the flags of the listener for browsers.
type previewOptions struct{ address, pattern string }

func (o *previewOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.address, "preview-listen", "",
		"linux backend: serve previews of the machines' ports to browsers on `ADDR`: HOST:PORT, or unix:PATH")
	cmd.Flags().StringVar(&o.pattern, "preview-url", "",
		"the `URL` at which browsers reach --preview-listen, such as https://*.example.net (default http://*.localhost:PORT)")
}

// listen sets config.PreviewURL. The listener is nil without --preview-listen.
func (o previewOptions) listen(config *server.Config) (net.Listener, error) {
	if o.address == "" && o.pattern != "" {
		return nil, errors.New("--preview-url needs --preview-listen")
	}
	if o.address == "" {
		return nil, nil
	}
	if config.Backend != computerfs.LinuxBackend {
		return nil, errors.New("--preview-listen needs --backend linux; the embedded shell has no ports")
	}
	listener, address, err := listen(o.address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --preview-listen a free HOST:PORT, or unix:PATH", err)
	}
	config.PreviewURL, err = o.url(listener.Addr())
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	config.Logger.Info("listening for previews", "address", address)
	return listener, nil
}

// url leaves out the pattern's "*.".
func (o previewOptions) url(address net.Addr) (*url.URL, error) {
	if o.pattern == "" {
		tcp, isTCP := address.(*net.TCPAddr)
		if !isTCP || !tcp.IP.IsLoopback() && !tcp.IP.IsUnspecified() {
			return nil, fmt.Errorf("*.localhost does not resolve to %s: give --preview-url, with a wildcard name that does",
				address)
		}
		return &url.URL{Scheme: "http", Host: fmt.Sprint("localhost:", tcp.Port)}, nil
	}
	scheme, rest, _ := strings.Cut(o.pattern, "://*.")
	parsed, err := url.Parse(scheme + "://" + rest)
	if err != nil || scheme != "http" && scheme != "https" || parsed.Host != strings.TrimSuffix(rest, "/") ||
		parsed.Hostname() == "" || net.ParseIP(parsed.Hostname()) != nil {
		return nil, fmt.Errorf("--preview-url %s: want http[s]://*.DOMAIN[:PORT], as each preview has a name of its own",
			o.pattern)
	}
	return parsed, nil
}
