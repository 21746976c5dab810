package transport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// protocolOf returns the name that protocol.NAME.allow has for a URL.
func protocolOf(location string) string {
	scheme, _, hasScheme := strings.Cut(location, "://")
	helper, _, hasHelper := strings.Cut(scheme, "::")
	switch {
	case IsPath(location):
		return "file"
	case hasHelper:
		return helper
	case !hasScheme, scheme == "git+ssh", scheme == "ssh+git":
		return "ssh"
	}
	return scheme
}

// checkAllowed applies GIT_ALLOW_PROTOCOL and protocol.allow. By default a path may come only from
// the user, and not from a file such as .gitmodules, which could name any private repository.
func checkAllowed(git *repo.Session, location string) error {
	name, usual := protocolOf(location), "user"
	if slices.Contains([]string{"http", "https", "git", "ssh"}, name) {
		usual = "always"
	}
	policy := cmp.Or(git.Config().Get("protocol."+name+".allow"), git.Config().Get("protocol.allow"), usual)
	fromUser, _ := config.ParseBool(cmp.Or(git.Getenv("GIT_PROTOCOL_FROM_USER"), "true"))
	policy = strings.ToLower(policy)
	allowed := policy == "always" || policy == "user" && fromUser
	if list, ok := git.Shell.LookupEnv("GIT_ALLOW_PROTOCOL"); ok {
		allowed = slices.Contains(strings.Split(list, ":"), name)
	} else if !slices.Contains([]string{"always", "user", "never"}, policy) {
		return fmt.Errorf("unknown value for config 'protocol.%s.allow': %s", name, policy)
	}
	if !allowed {
		return fmt.Errorf("transport '%s' not allowed", name)
	}
	return nil
}
