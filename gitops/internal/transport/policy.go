package transport

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// checkProtocol applies protocol.allow and its kin.
func checkProtocol(git *repo.Session, protocol string) error {
	refusal := fmt.Errorf("transport '%s' not allowed", protocol)
	if allowed, isSet := git.Shell.LookupEnv("GIT_ALLOW_PROTOCOL"); isSet {
		if slices.Contains(strings.Split(allowed, ":"), protocol) {
			return nil
		}
		return refusal
	}
	key, usual := "protocol."+protocol+".allow", "always"
	if protocol == "file" {
		usual = "user"
	}
	if _, isSet := git.Config().Lookup(key); !isSet {
		key = "protocol.allow"
	}
	fromUser, _ := config.ParseBool(cmp.Or(git.Getenv("GIT_PROTOCOL_FROM_USER"), "true"))
	switch policy := cmp.Or(git.Config().Get(key), usual); strings.ToLower(policy) {
	case "always":
		return nil
	case "never":
		return refusal
	case "user":
		if fromUser {
			return nil
		}
		return refusal
	default:
		return fmt.Errorf("unknown value for config '%s': %s", key, policy)
	}
}

// refusePrograms refuses the settings that would have another program carry or serve a transfer.
func refusePrograms(git *repo.Session, endpoint Endpoint) {
	// A name with a "*" is no remote's, and would be taken for a pattern.
	if strings.Contains(endpoint.Remote, "*") {
		return
	}
	key := "remote." + endpoint.Remote
	git.Refuse(key + ".vcs")
	if endpoint.Pushing {
		git.Refuse(key+".receivepack", receivePack, "git receive-pack")
	} else {
		git.Refuse(key+".uploadpack", uploadPack, "git upload-pack")
		git.Refuse(key+".serverOption", "")
	}
	if strings.HasPrefix(protocolOf(endpoint.URL), "http") {
		git.Refuse(key+".proxy", "")
	}
}

// checkPassword applies transfer.credentialsInUrl.
func checkPassword(git *repo.Session, location *url.URL) error {
	policy := cmp.Or(git.Config().Get("transfer.credentialsInUrl"), "allow")
	if !slices.Contains([]string{"allow", "warn", "die"}, policy) {
		return fmt.Errorf("unrecognized value transfer.credentialsInUrl: '%s'", policy)
	}
	if _, hasPassword := location.User.Password(); !hasPassword || policy == "allow" {
		return nil
	}
	shown := strings.Replace(location.Redacted(), ":xxxxx@", ":<redacted>@", 1)
	if policy == "die" {
		return fmt.Errorf("URL '%s' uses plaintext credentials", shown)
	}
	git.Notef("warning: URL '%s' uses plaintext credentials", shown)
	return nil
}
