package transport

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
)

// findLogin answers a server that asks who we are: from the URL, then the operator, then the
// script's own helpers. No helper is ever told what was used.
func (w *web) findLogin() (*url.Userinfo, error) {
	if _, hasPassword := w.given.Password(); hasPassword {
		return w.given, nil
	}
	// To the lookup, http://host:443 would look like https.
	disguised := w.base.Scheme == "http" && strings.HasSuffix(addressOf(w.base), ":443")
	if lookUp := w.git.Defaults.Credential; lookUp != nil && !w.ownTrust && !disguised {
		if user, password, ok := lookUp(credentialHost(w.base)); ok {
			return url.UserPassword(user, password), nil
		}
	}
	for _, helper := range w.settings("credential", "helper") {
		if login := w.askHelper(helper); login != nil {
			return login, nil
		}
	}
	if w.given != nil { // a token may stand as the user
		return w.given, nil
	}
	return nil, fmt.Errorf("could not read Username for '%s://%s': terminal prompts disabled", w.base.Scheme, w.base.Host)
}

// credentialHost gives the port unless it is https's own, so that a secret meant for a bare name
// never travels in the clear.
func credentialHost(location *url.URL) string {
	address := strings.ToLower(addressOf(location))
	if location.Scheme == "https" {
		return strings.TrimSuffix(address, ":443")
	}
	return address
}

func (w *web) askHelper(helper string) *url.Userinfo {
	script, isScript := strings.CutPrefix(helper, "!")
	switch {
	case helper == "store":
		return w.storedLogin()
	case !isScript && !strings.HasPrefix(helper, "/"):
		script = "git-credential-" + helper
	}
	var answer strings.Builder
	question := fmt.Sprintf("protocol=%s\nhost=%s\n", w.base.Scheme, w.base.Host)
	_, _ = w.git.Run(command.Call{ // one that fails gives no password
		Args: []string{"sh", "-c", script + " get"}, Stdin: strings.NewReader(question), Stdout: &answer,
	})
	fields := map[string]string{"username": w.given.Username()}
	for line := range strings.SplitSeq(answer.String(), "\n") {
		name, value, _ := strings.Cut(line, "=")
		fields[name] = value
	}
	if fields["password"] == "" {
		return nil
	}
	return url.UserPassword(fields["username"], fields["password"])
}

func (w *web) storedLogin() *url.Userinfo {
	stored, _ := lockfile.Read(w.git.FS, w.git.ExpandHome("~/.git-credentials"))
	for line := range strings.FieldsSeq(string(stored)) {
		if entry, err := url.Parse(line); err == nil && entry.Scheme == w.base.Scheme && entry.Host == w.base.Host {
			return entry.User
		}
	}
	return nil
}

// conceal takes a login out of a page of error, in case the server repeats it.
func conceal(text string, login *url.Userinfo) string {
	password, _ := login.Password()
	if password == "" {
		return text
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password))
	return strings.NewReplacer(encoded, "<redacted>", password, "<redacted>").Replace(text)
}
