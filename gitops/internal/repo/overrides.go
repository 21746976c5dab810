package repo

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// parameters is the variable in which git hands its -c options on: words such as 'key'='value'.
const parameters = "GIT_CONFIG_PARAMETERS"

// Override sets a key as "git -c" does, for the session and the programs that it runs.
func (s *Session) Override(key, value string) {
	s.addParameter(ShellQuote(key) + "=" + ShellQuote(value))
}

// OverrideBare is Override for a key with no value, which means true.
func (s *Session) OverrideBare(key string) { s.addParameter(ShellQuote(key) + "=") }

func (s *Session) addParameter(word string) {
	s.Setenv(parameters, strings.TrimPrefix(s.Getenv(parameters)+" "+word, " "))
}

// DropOverrides forgets the settings of the command line, which are not those of another repository.
func (s *Session) DropOverrides() {
	s.Setenv("GIT_CONFIG_COUNT", "0")
	s.Setenv(parameters, "")
}

// overrides returns the settings that the environment holds.
func (s *Session) overrides() config.Config {
	all := s.countedOverrides()
	for text := s.Getenv(parameters); text != ""; text = strings.TrimLeft(text, " \t\n") {
		var entry config.Entry
		var ok bool
		if entry, text, ok = cutParameter(text); !ok {
			fatal.Stopf("bogus format in %s", parameters)
		}
		all = append(all, entry)
	}
	for i, entry := range all {
		if err := config.CheckKey(entry.Key); err != nil {
			s.Notef("error: %w", err)
			fatal.Stopf("unable to parse command-line config")
		}
		all[i].Key, all[i].Scope = config.Canonical(entry.Key), "command"
	}
	return all
}

func (s *Session) countedOverrides() (all config.Config) {
	count, err := strconv.ParseUint(cmp.Or(s.Getenv("GIT_CONFIG_COUNT"), "0"), 10, 31)
	if errors.Is(err, strconv.ErrRange) {
		fatal.Stopf("too many entries in GIT_CONFIG_COUNT")
	}
	if err != nil {
		fatal.Stopf("bogus count in GIT_CONFIG_COUNT")
	}
	for i := range int(count) {
		key, hasKey := s.Shell.LookupEnv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		value, hasValue := s.Shell.LookupEnv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))
		if !hasKey {
			fatal.Stopf("missing config key GIT_CONFIG_KEY_%d", i)
		}
		if !hasValue {
			fatal.Stopf("missing config value GIT_CONFIG_VALUE_%d", i)
		}
		all = append(all, config.Entry{Key: key, Value: value})
	}
	return all
}

// cutParameter reads 'key'='value', 'key'=, or the older 'key=value' and 'key'.
func cutParameter(text string) (entry config.Entry, rest string, ok bool) {
	entry.Key, rest, ok = cutQuoted(text)
	rest, hasEquals := strings.CutPrefix(rest, "=")
	switch {
	case !hasEquals:
		entry.Key, entry.Value, hasEquals = strings.Cut(entry.Key, "=")
		entry.Bare = !hasEquals
	case ok && strings.HasPrefix(rest, "'"):
		entry.Value, rest, ok = cutQuoted(rest)
	default:
		entry.Bare = true
	}
	return entry, rest, ok && (rest == "" || strings.ContainsAny(rest[:1], " \t\n"))
}

// cutQuoted undoes ShellQuote at the start of a text.
func cutQuoted(text string) (word, rest string, ok bool) {
	for strings.HasPrefix(text, "'") {
		part, after, closed := strings.Cut(text[1:], "'")
		word += part
		if !strings.HasPrefix(after, `\''`) && !strings.HasPrefix(after, `\!'`) {
			return word, after, closed
		}
		word, text = word+after[1:2], after[2:]
	}
	return "", text, false
}
