package repo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// Refuse ends the command if a setting that it does not honour asks for anything but what it does.
// harmless lists the values that ask for just that; "true" and "false" stand for all their spellings.
// One "*" in the key stands for any text.
//
//	r.Refuse("rerere.enabled", "false")
//	r.Refuse("trailer.*.command")
//
// Call it once the repository is open, before anything changes, and only where the setting would count.
func (s *Session) Refuse(key string, harmless ...string) {
	settings := s.Config()
	prefix, suffix, isPattern := strings.Cut(config.Canonical(key), "*")
	for _, entry := range settings {
		matches := entry.Key == prefix
		if isPattern {
			rest, ok := strings.CutPrefix(entry.Key, prefix)
			matches = ok && strings.HasSuffix(rest, suffix)
		}
		if !matches {
			continue
		}
		if isPattern {
			key = entry.Key
		}
		last, _ := settings.Lookup(entry.Key)
		if last.Bare {
			last.Value = "true"
		}
		if !isHarmless(last.Value, harmless) {
			fatal.Stopf("the setting %s=%s is not supported", key, last.Value)
		}
	}
}

// refuseUnhonoured refuses the settings that count for the whole of a subcommand, whatever its options.
func (s *Session) refuseUnhonoured() {
	switch s.Subcommand.Name {
	case "diff-files", "diff-index":
		// These two take any change of a file's attributes for a change of the file.
		s.Refuse("core.trustctime", "true")
		s.Refuse("core.checkStat", "default")
	case "cherry-pick", "revert", "rebase":
		s.Refuse("pull.twohead", "ort", "recursive")
	case "push":
		for _, key := range [...]string{"color.push", "color.transport", "color.remote"} {
			s.Refuse(key, "true", "false", "auto", "never")
		}
	}
}

// RefuseVariable is Refuse for an environment variable. An empty one is always harmless.
func (s *Session) RefuseVariable(name string, harmless ...string) {
	if value := s.Getenv(name); value != "" && !isHarmless(value, harmless) {
		fatal.Stopf("the variable %s=%s is not supported", name, value)
	}
}

func isHarmless(value string, harmless []string) bool {
	truth, isBool := config.ParseBool(value)
	return slices.ContainsFunc(harmless, func(known string) bool {
		return strings.EqualFold(known, value) || isBool && known == strconv.FormatBool(truth)
	})
}
