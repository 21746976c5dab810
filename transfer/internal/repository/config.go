package repository

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/computerfs/computerfs/internal/pure/gitconfig"
	"github.com/computerfs/computerfs/transfer/internal/side"
)

// maxIncludeDepth is git's own limit.
const maxIncludeDepth = 10

// readSettings returns a config file's settings, and those of every file that it includes on any
// condition. An include's value is made an absolute path. What cannot be read has no settings.
func readSettings(on side.Side, name string, depth int) (settings []gitconfig.Setting) {
	text, _ := on.ReadFile(name)
	parsed, _ := gitconfig.Parse(text, name)
	for _, setting := range parsed {
		if !isInclude(setting.Key) || depth == maxIncludeDepth {
			settings = append(settings, setting)
			continue
		}
		setting.Value = from(path.Dir(name), expandHome(on, setting.Value))
		settings = append(settings, setting)
		settings = append(settings, readSettings(on, setting.Value, depth+1)...)
	}
	return settings
}

func isInclude(key string) bool {
	return key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path")
}

func isHost(on side.Side) bool {
	_, host := on.(*side.Host)
	return host
}

func home(on side.Side) string {
	if isHost(on) {
		return os.Getenv("HOME")
	}
	return "/home/agent"
}

func expandHome(on side.Side, name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		return path.Join(home(on), rest)
	}
	return name
}

// userDir returns the directory of git's files for the user.
func userDir(on side.Side) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" && isHost(on) {
		return dir + "/git"
	}
	return home(on) + "/.config/git"
}

// allSettings returns the system's settings and the user's, and then the repository's.
func (r *Repository) allSettings() (settings []gitconfig.Setting) {
	names := []string{"/etc/gitconfig", userDir(r.Side) + "/config", home(r.Side) + "/.gitconfig"}
	if named := os.Getenv("GIT_CONFIG_GLOBAL"); named != "" && isHost(r.Side) {
		names = []string{names[0], named}
	}
	for _, name := range names {
		settings = append(settings, readSettings(r.Side, name, 0)...)
	}
	return slices.Concat(settings, r.settings, readSettings(r.Side, r.GitDir+"/config.worktree", 0))
}

// ExcludeFiles returns the ignore files that apply to all of a checkout, the weakest first. Of those
// that settings name it returns every one, since it does not weigh an include's condition.
func (r *Repository) ExcludeFiles(checkout string) (names []string) {
	for _, setting := range r.allSettings() {
		if setting.Key == "core.excludesfile" {
			names = append(names, from(checkout, expandHome(r.Side, setting.Value)))
		}
	}
	if names == nil {
		names = []string{userDir(r.Side) + "/ignore"}
	}
	return append(names, r.CommonDir+"/info/exclude")
}

// Includes returns the files that git reads as part of this repository's settings.
func (r *Repository) Includes() (names []string) {
	for _, setting := range r.allSettings() {
		if isInclude(setting.Key) {
			names = append(names, setting.Value)
		}
	}
	return names
}

// HookPaths returns the directories and files outside the git directory from which git takes hooks.
func (r *Repository) HookPaths(checkout string) (names []string) {
	for _, setting := range r.allSettings() {
		if setting.Key == "core.hookspath" {
			names = append(names, from(checkout, expandHome(r.Side, setting.Value)))
		}
	}
	common, _ := r.list(r.CommonDir)
	hooks, _ := r.list(r.CommonDir + "/hooks")
	for _, file := range append(hooks, common...) {
		if file.Mode.IsSymlink() {
			target, _ := side.Load(r.Side, file)
			names = append(names, from(path.Dir(file.Path), string(target)))
		}
	}
	return names
}

var (
	// Over HTTP a user's name alone may be a token. Elsewhere, as in ssh://git@host, it is needed.
	webLogin = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:https?|ftps?|socks\w*)://)[^/\s]*@`)
	})
	password = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^/\s:@]*):[^/\s]*@`) })
	// A proxy may be given with no scheme.
	bareLogin = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^/\s@]*:[^/\s]*@`) })
	inQuery   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(://\S*?)[?&]\w*(?:token|password|secret|key)=[^&\s]*`)
	})
)

// withoutLogins takes passwords and tokens out of the URLs in a text.
func withoutLogins(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	text = webLogin().ReplaceAllString(text, "$1")
	text = password().ReplaceAllString(text, "$1@")
	return inQuery().ReplaceAllString(text, "$1")
}

// isSecret reports whether a setting's value is a credential, or may hold one in any form.
func isSecret(key string) bool {
	section, _, name := gitconfig.SplitKey(key)
	if section == "alias" {
		return false
	}
	if section == "credential" && name == "helper" || slices.Contains([]string{"extraheader", "pat", "pwd"}, name) {
		return true
	}
	// These settings of git's own only name a key, a program or a method.
	switch name {
	case "signingkey", "sslkey", "proxysslkey", "singlekey", "askpass", "smtpauth", "emptyauth":
		return false
	}
	endsIn := func(word string) bool { return strings.HasSuffix(name, word) }
	holds := func(word string) bool { return strings.Contains(name, word) }
	return slices.ContainsFunc([]string{"key", "pass", "auth", "authorization", "credentials"}, endsIn) ||
		slices.ContainsFunc([]string{"token", "password", "passwd", "passphrase", "secret", "apikey", "accesskey"}, holds)
}

// withoutCredentials returns settings that hold no secret, and the keys of those that did.
func withoutCredentials(settings []gitconfig.Setting) (kept []gitconfig.Setting, cleaned []string) {
	for _, setting := range settings {
		clean := setting
		clean.Key, clean.Value = withoutLogins(setting.Key), withoutLogins(setting.Value)
		if strings.HasSuffix(setting.Key, ".proxy") {
			clean.Value = bareLogin().ReplaceAllString(clean.Value, "")
		}
		secret := isSecret(setting.Key)
		if !secret {
			kept = append(kept, clean)
		}
		if (secret || clean != setting) && !slices.Contains(cleaned, clean.Key) {
			cleaned = append(cleaned, clean.Key)
		}
	}
	return kept, cleaned
}

// encodeSettings writes a config file afresh, and so without comments, in which an old token may lie.
func encodeSettings(settings []gitconfig.Setting) ([]byte, error) {
	file, err := gitconfig.NewFile(nil, "config")
	if err != nil {
		return nil, err
	}
	for _, setting := range settings {
		if setting.Bare {
			setting.Value = "true"
		}
		file.Add(setting.Key, setting.Value)
	}
	return file.Bytes()
}
