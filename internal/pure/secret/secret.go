// Package secret lets a script use a credential that it cannot read. The script has a stand-in.
// An [Exchange] puts the real value in the headers of one request, and masks it in the response.
//
// The embedded curl, the embedded git and the Linux backend's gateway all go through an Exchange,
// so the rules are here alone.
package secret

// GitUser and GitPassword stand in for every git credential.
const (
	GitUser     = "computerfs"
	GitPassword = "stand-in-for-a-git-credential"
)

// MinLength is the length of the shortest value that can be told from the other bytes of a response.
const MinLength = 6

// StandIn returns what scripts get in place of a variable's value. It depends on the name alone,
// so it tells nothing of the value, and one that was saved in a file works in a later command.
// A name has no hyphen, so no stand-in is part of another.
func StandIn(name string) string { return "stand-in-for-" + name + "-by-computerfs" }

// Secret is a value that may be sent to one host and port.
type Secret struct {
	// Name is for messages.
	Name           string
	StandIn, Value string
	// Git marks a git credential. Its StandIn and Value are USER:PASSWORD, and it goes only into
	// the requests of git's own protocol.
	Git bool
	// Unverified allows plain HTTP, and TLS that was not checked against the host's authorities.
	Unverified bool
}

// Keeper is a command.Network that has secrets.
type Keeper interface {
	// SecretsFor returns the secrets of a HOST:PORT.
	SecretsFor(address string) []Secret
}
