package transport

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/computerfs/computerfs/internal/pure/glob"
)

// knownHost is what a known_hosts file says of one server. Package knownhosts reads only the host's
// files, which git may not.
type knownHost struct {
	// name is the server as that file writes it: HOST, or [HOST]:PORT.
	name                       string
	keys, authorities, revoked []ssh.PublicKey
}

func findKnownHost(file []byte, address string) knownHost {
	host, port, _ := net.SplitHostPort(strings.ToLower(address))
	known := knownHost{name: host}
	if port != "22" {
		known.name = "[" + host + "]:" + port
	}
	for line := range bytes.Lines(file) {
		// Like ssh, this passes over a line that it cannot read.
		marker, patterns, key, _, _, err := ssh.ParseKnownHosts(line)
		if err != nil || !coversHost(patterns, known.name) {
			continue
		}
		switch marker {
		case "":
			known.keys = append(known.keys, key)
		case "cert-authority":
			known.authorities = append(known.authorities, key)
		case "revoked":
			known.revoked = append(known.revoked, key)
		}
	}
	return known
}

func coversHost(patterns []string, name string) (covered bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if !matchesHost(pattern, name) {
			continue
		}
		if negated {
			return false
		}
		covered = true
	}
	return covered
}

func matchesHost(pattern, name string) bool {
	hashed, isHashed := strings.CutPrefix(pattern, "|1|")
	if !isHashed {
		// Only * and ? are special.
		pattern = strings.NewReplacer(`\`, `\\`, "[", `\[`).Replace(strings.ToLower(pattern))
		return glob.Compile(pattern, glob.Options{}).Match(name)
	}
	encodedSalt, sum, _ := strings.Cut(hashed, "|")
	salt, err := base64.StdEncoding.DecodeString(encodedSalt)
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return err == nil && base64.StdEncoding.EncodeToString(mac.Sum(nil)) == sum
}

// algorithms returns those for which a key is known, since a server with several shows only one.
func (k knownHost) algorithms() (names []string) {
	if len(k.authorities) > 0 {
		names = slices.DeleteFunc(ssh.SupportedAlgorithms().HostKeys, func(name string) bool {
			return !strings.Contains(name, "-cert-")
		})
	}
	for _, key := range k.keys {
		if key.Type() == ssh.KeyAlgoRSA {
			names = append(names, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			names = append(names, key.Type())
		}
	}
	return names
}

func hasKey(keys []ssh.PublicKey, key ssh.PublicKey) bool {
	return slices.ContainsFunc(keys, func(other ssh.PublicKey) bool { return bytes.Equal(other.Marshal(), key.Marshal()) })
}

// check is an ssh.HostKeyCallback.
func (k knownHost) check(address string, remote net.Addr, key ssh.PublicKey) error {
	checker := ssh.CertChecker{
		IsHostAuthority: func(authority ssh.PublicKey, _ string) bool { return hasKey(k.authorities, authority) },
		IsRevoked: func(certificate *ssh.Certificate) bool {
			return hasKey(k.revoked, certificate.Key) || hasKey(k.revoked, certificate.SignatureKey)
		},
		HostKeyFallback: func(string, net.Addr, ssh.PublicKey) error {
			if hasKey(k.revoked, key) {
				return fmt.Errorf("The key of %s has been revoked", k.name)
			}
			if !hasKey(k.keys, key) {
				return fmt.Errorf("The key of %s, %s, is not the one that is known", k.name, ssh.FingerprintSHA256(key))
			}
			return nil
		},
	}
	return checker.CheckHostKey(address, remote, key)
}
