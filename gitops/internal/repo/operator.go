package repo

import "github.com/computerfs/computerfs/command"

// Operator is a command line that the workspace's operator has typed. It may reach, with no grant,
// the URLs in it, and those that the operator typed earlier for the remote that it uses.
type Operator struct {
	// Args are the words as they were typed.
	Args    []string
	Network command.Network
	// Recall returns the text that Record stored for a repository, or "". No script can change it.
	Recall func(repository string) (string, error)
	Record func(repository, text string) error
}

// SSH is what git needs for ssh remotes.
type SSH struct {
	// Key is a private key with no passphrase, as ssh-keygen writes it. It must never reach a script.
	Key []byte
	// KnownHosts is the content of a known_hosts file.
	KnownHosts []byte
}
