package computerfs

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/computerfs/computerfs/internal/host/network"
)

// Secret is a value that scripts can send to a host, but cannot read. They get a stand-in in the
// variable Name, which is replaced by Value in the headers of their requests to Host.
type Secret struct {
	Name, Value string
	// Host is written as in [Options.AllowHosts], which must grant it too. A request needs https,
	// unless Host is a loopback one or names a port other than 443.
	Host string
}

// SecretFromEnv reads NAME@HOST, and takes the value from this process's variable NAME.
func SecretFromEnv(text string) (Secret, error) {
	name, host, found := strings.Cut(text, "@")
	if !found || name == "" || strings.Contains(name, "=") {
		return Secret{}, errors.New("want NAME@HOST, with the value in the variable NAME")
	}
	value := os.Getenv(name)
	if value == "" {
		return Secret{}, fmt.Errorf("the variable %s is empty, or is not exported", name)
	}
	if err := new(network.Grant).AddSecret(name, value, host); err != nil {
		return Secret{}, err
	}
	return Secret{Name: name, Value: value, Host: host}, nil
}

// String returns NAME@HOST, so that printing a Secret does not show its value.
func (s Secret) String() string { return s.Name + "@" + s.Host }

// grant returns what scripts may reach, and what they may send there.
func (o *Options) grant() (*network.Grant, error) {
	grant, err := network.Allow(o.AllowHosts...)
	if err != nil {
		return nil, err
	}
	for _, given := range o.Secrets {
		if err := grant.AddSecret(given.Name, given.Value, given.Host); err != nil {
			return nil, fmt.Errorf("--secret %s: %w", given, err)
		}
	}
	return grant, nil
}

// machineGrant adds git's credentials to the grant, since native git cannot be handed them.
func (w *Workspace) machineGrant() *network.Grant {
	grant, _ := w.options.grant() // Open has checked it
	for host, credential := range w.options.GitCredentials {
		grant.AddGitCredential(host, credential.user(), credential.Password)
	}
	return grant
}
