package remote

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/transport"
)

// A script can write every file of a repository, so nothing in them may widen what the operator's
// own call reaches. That is worked out a second time from what the operator typed alone: the
// command line, and a record of the URLs typed for each remote, which is kept outside the files.

// typedURLs holds what the operator typed for a repository's remotes, by the key of the setting.
type typedURLs map[string][]string

func recall(r *repo.Repo) typedURLs {
	typed := typedURLs{}
	text := fatal.Must(r.Defaults.Operator.Recall(r.CommonDir))
	if text != "" {
		fatal.Check(json.Unmarshal([]byte(text), &typed))
	}
	return typed
}

// editRecord changes the record of a repository, if this call is the operator's.
func editRecord(r *repo.Repo, change func(typed typedURLs)) {
	if r.Defaults.Operator == nil {
		return
	}
	typed := recall(r)
	change(typed)
	fatal.Check(r.Defaults.Operator.Record(r.CommonDir, string(fatal.Must(json.Marshal(typed)))))
}

// wasTyped reports whether a word is on the operator's command line, alone or as an option's value.
func wasTyped(git *repo.Session, word string) bool {
	return git.Defaults.Operator != nil && slices.ContainsFunc(git.Defaults.Operator.Args, func(arg string) bool {
		return arg == word || strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "="+word)
	})
}

// recordURL notes that a setting such as remote.origin.url has been changed, by a command that gave it
// url. It also drops what that setting no longer has.
func recordURL(r *repo.Repo, key, url string) {
	editRecord(r, func(typed typedURLs) {
		known := typed[key]
		if wasTyped(r.Session, url) {
			known = append(known, transport.WithoutSecret(url))
		}
		delete(typed, key)
		for _, present := range r.Config().All(key) {
			if present = transport.WithoutSecret(present); slices.Contains(known, present) {
				typed[key] = append(typed[key], present)
			}
		}
	})
}

// moveRecord gives one remote's record to another name, or drops it if that is "".
func moveRecord(r *repo.Repo, from, to string) {
	editRecord(r, func(typed typedURLs) {
		for _, name := range [...]string{".url", ".pushurl"} {
			urls := typed["remote."+from+name]
			delete(typed, "remote."+from+name)
			delete(typed, "remote."+to+name)
			if to != "" && len(urls) > 0 {
				typed["remote."+to+name] = urls
			}
		}
	})
}

// intended returns the URLs that the remote would have if the operator's words were all there is.
func (m remote) intended(pushing bool) []string {
	var settings config.Config
	if r, err := m.git.FindRepo(); err == nil {
		for key, urls := range recall(r) {
			for _, url := range urls {
				settings = append(settings, config.Entry{Key: key, Value: url})
			}
		}
	}
	for _, entry := range m.git.Config() {
		if entry.Scope == "command" && isTypedSetting(m.git, entry) {
			settings = append(settings, entry)
		}
	}
	// Another word of the line, such as the refspec main:main, can look like an ssh URL too.
	if m.isOperand && wasTyped(m.git, m.name) && !transport.IsPath(m.name) {
		// A script can name a remote after a URL.
		isItsOwn := func(entry config.Entry) bool { return strings.HasPrefix(entry.Key, m.key("")) }
		settings = slices.DeleteFunc(settings, isItsOwn)
	} else if len(settings.All(m.key("url"))) == 0 {
		settings = append(settings, config.Entry{Key: m.key("url")})
	}
	return m.urlsBy(settings, pushing)
}

// isTypedSetting tells the operator's -c from one that git passes to a command of its own.
func isTypedSetting(git *repo.Session, entry config.Entry) bool {
	return slices.ContainsFunc(git.Defaults.Operator.Args, func(arg string) bool {
		key, value, _ := strings.Cut(arg, "=")
		return value == entry.Value && config.Canonical(key) == entry.Key
	})
}

// open connects to one of the remote's URLs.
func (m remote) open(url string, pushing, progress bool) (transport.Connection, error) {
	endpoint := transport.Endpoint{
		URL: url, Dir: m.dir, Pushing: pushing, Progress: progress, Remote: m.name,
	}
	if m.git.Defaults.Operator != nil && !transport.IsPath(url) {
		endpoint.Intended = m.intended(pushing)
		endpoint.Hint = fmt.Sprintf("You did not type '%s', so a script may have set it.", transport.Anonymous(url))
		if m.isConfigured() {
			endpoint.Hint += fmt.Sprintf("\nIf it is right, make it yours with: computerfs git remote set-url %s%s URL",
				map[bool]string{true: "--push "}[pushing && m.git.Config().Get(m.key("pushurl")) != ""], m.name)
		}
	}
	return transport.Open(m.git, endpoint)
}
