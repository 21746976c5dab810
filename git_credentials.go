package computerfs

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

const gitCredentialsVariable = "COMPUTERFS_GIT_CREDENTIALS"

// GitCredential is what git sends to a host that asks who it is. A token needs no User.
type GitCredential struct{ User, Password string }

func (c GitCredential) user() string { return cmp.Or(c.User, "x-access-token") }

// GitCredentials holds credentials by host. A bare name means https on its usual port, so a script
// cannot have the secret sent in the clear; NAME:PORT means that port, over https or, but for
// 443, http.
type GitCredentials map[string]GitCredential

// GitCredentialsFromEnv reads $COMPUTERFS_GIT_CREDENTIALS: HOST=TOKEN or HOST=USER:PASSWORD, with
// spaces between several.
func GitCredentialsFromEnv() (GitCredentials, error) {
	credentials := GitCredentials{}
	for i, entry := range strings.Fields(os.Getenv(gitCredentialsVariable)) {
		host, secret, _ := strings.Cut(entry, "=")
		user, password, hasUser := strings.Cut(secret, ":")
		if !hasUser {
			user, password = "", secret
		}
		if host == "" || password == "" || strings.ContainsAny(host, "/@") {
			// The entry may be a secret, so it is not repeated.
			return nil, fmt.Errorf("entry %d of %s is not HOST=TOKEN or HOST=USER:PASSWORD", i+1, gitCredentialsVariable)
		}
		credentials[host] = GitCredential{user, password}
	}
	return credentials, nil
}

func (c GitCredentials) find(host string) (user, password string, ok bool) {
	for name, credential := range c {
		if strings.EqualFold(name, host) || strings.EqualFold(name, host+":443") {
			return credential.user(), credential.Password, true
		}
	}
	return "", "", false
}
