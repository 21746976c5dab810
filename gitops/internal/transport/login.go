package transport

import (
	"cmp"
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
		user, password, ok := lookUp(credentialHost(w.base))
		if ok && w.swapped {
			return nil, w.explain(fmt.Errorf("the token for %s is withheld", w.base.Host))
		}
		if ok {
			return url.UserPassword(user, password), nil
		}
	}
	var helpers []string
	for _, entry := range w.settings("credential", "helper") {
		helpers = append(helpers, entry.Value)
		if entry.Value == "" {
			helpers = nil
		}
	}
	for _, helper := range helpers {
		if login := w.askHelper(helper); login != nil {
			return login, nil
		}
	}
	if login := w.askProgram(); login != nil {
		return login, nil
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
		return w.storedLogin("~/.git-credentials", w.git.UserFile("credentials"))
	case strings.HasPrefix(helper, "store --file"):
		return w.storedLogin(strings.Trim(strings.TrimPrefix(helper, "store --file"), `= "'`))
	case !isScript && !strings.HasPrefix(helper, "/"):
		script = "git-credential-" + helper
	}
	var answer strings.Builder
	question := fmt.Sprintf("protocol=%s\nhost=%s\n", w.base.Scheme, w.base.Host)
	if w.usesPath() {
		question += "path=" + strings.TrimPrefix(w.base.EscapedPath(), "/") + "\n"
	}
	if user := w.user(); user != "" && !strings.Contains(user, "\n") {
		question += "username=" + user + "\n"
	}
	_, _ = w.git.Run(command.Call{ // one that fails gives no password
		Args: []string{"sh", "-c", script + " get"}, Stdin: strings.NewReader(question), Stdout: &answer,
	})
	fields := map[string]string{"username": w.user()}
	for line := range strings.SplitSeq(answer.String(), "\n") {
		name, value, _ := strings.Cut(line, "=")
		fields[name] = value
	}
	if fields["password"] == "" {
		return nil
	}
	return url.UserPassword(fields["username"], fields["password"])
}

// askProgram puts to $GIT_ASKPASS, or the like, the questions that git would put to a terminal.
func (w *web) askProgram() *url.Userinfo {
	program := cmp.Or(w.git.Getenv("GIT_ASKPASS"), w.git.Config().Get("core.askPass"), w.git.Getenv("SSH_ASKPASS"))
	mode := w.git.Config().Word("credential.interactive")
	if program == "" || mode == "false" || mode == "never" {
		return nil
	}
	ask := func(what, userPart string) (string, bool) {
		var answer strings.Builder
		question := fmt.Sprintf("%s for '%s://%s%s': ", what, w.base.Scheme, userPart, w.base.Host)
		status, err := w.git.Run(command.Call{
			Args: []string{program, question}, Stdin: strings.NewReader(""), Stdout: &answer,
		})
		line, _, _ := strings.Cut(answer.String(), "\n")
		return strings.TrimSuffix(line, "\r"), err == nil && status == 0
	}
	user, answered := w.user(), true
	if user == "" {
		user, answered = ask("Username", "")
	}
	if !answered {
		return nil
	}
	password, answered := ask("Password", user+"@")
	if !answered {
		return nil
	}
	return url.UserPassword(user, password)
}

// user returns whom the URL or the configuration says to log in as, or "".
func (w *web) user() string {
	return cmp.Or(w.given.Username(), w.settings("credential", "username").Get("credential.username"))
}

func (w *web) usesPath() bool {
	return w.settings("credential", "useHttpPath").Bool("credential.useHttpPath", false)
}

func (w *web) storedLogin(files ...string) *url.Userinfo {
	for _, name := range files {
		stored, _ := lockfile.Read(w.git.FS, w.git.ExpandHome(name))
		for line := range strings.Lines(string(stored)) {
			entry, err := url.Parse(strings.TrimRight(line, "\r\n"))
			if err != nil || entry.Scheme != w.base.Scheme || entry.Host != w.base.Host {
				continue
			}
			isUser := w.user() == "" || w.user() == entry.User.Username()
			if isUser && (!w.usesPath() || strings.TrimRight(entry.Path, "/") == w.base.Path) {
				return entry.User
			}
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
