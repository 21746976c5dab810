package computerfs

import (
	"fmt"
	"os"
)

const (
	gitSSHKeyVariable     = "COMPUTERFS_GIT_SSH_KEY"
	gitKnownHostsVariable = "COMPUTERFS_GIT_KNOWN_HOSTS"
)

// GitSSH lets the embedded git use ssh remotes on the hosts that it may reach.
type GitSSH struct {
	// Key is a private key with no passphrase, as ssh-keygen writes it.
	Key []byte
	// KnownHosts is the content of a known_hosts file. A server that is not in it is refused.
	KnownHosts []byte
}

// GitSSHFromEnv reads the files that $COMPUTERFS_GIT_SSH_KEY and $COMPUTERFS_GIT_KNOWN_HOSTS name.
// With neither set, it returns the zero GitSSH.
func GitSSHFromEnv() (GitSSH, error) {
	keyFile, hostsFile := os.Getenv(gitSSHKeyVariable), os.Getenv(gitKnownHostsVariable)
	if keyFile == "" && hostsFile == "" {
		return GitSSH{}, nil
	}
	if keyFile == "" || hostsFile == "" {
		return GitSSH{}, fmt.Errorf("ssh needs both %s and %s", gitSSHKeyVariable, gitKnownHostsVariable)
	}
	key, err := os.ReadFile(keyFile)
	if err != nil {
		// The variable may hold the key itself, so it is not repeated.
		return GitSSH{}, fmt.Errorf("%s must name a file that can be read", gitSSHKeyVariable)
	}
	if err := gitWiring.CheckSSHKey(key); err != nil {
		return GitSSH{}, fmt.Errorf("%s: %w", gitSSHKeyVariable, err)
	}
	hosts, err := os.ReadFile(hostsFile)
	if err != nil {
		return GitSSH{}, fmt.Errorf("%s: %w", gitKnownHostsVariable, err)
	}
	return GitSSH{Key: key, KnownHosts: hosts}, nil
}

// String hides the key from whatever prints the options.
func (GitSSH) String() string { return "GitSSH{...}" }
