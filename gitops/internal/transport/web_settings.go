package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// closeness reports whether the URL in a key such as http.URL.sslVerify covers a location. Of
// two that do, the one with the greater rank wins.
func closeness(scope string, location *url.URL, user string) (rank []int, covers bool) {
	if scope == "" {
		return nil, true
	}
	pattern, err := url.Parse(scope[1:])
	if err != nil || pattern.Scheme != location.Scheme {
		return nil, false
	}
	// With dots as slashes, a "*" stands for one part of a name.
	parts := func(u *url.URL) string {
		return strings.NewReplacer(".", "/", "[", "", "]", "").Replace(strings.ToLower(addressOf(u)))
	}
	sameHost, _ := path.Match(parts(pattern), parts(location))
	dir, name := strings.TrimRight(pattern.Path, "/"), pattern.User.Username()
	covers = sameHost && strings.HasPrefix(location.Path+"/", dir+"/") && (name == "" || name == user)
	return []int{len(pattern.Hostname()), len(dir), len(name)}, covers
}

// settings returns SECTION.NAME, and SECTION.URL.NAME for the URLs that cover ours, as far as no
// earlier one is closer. It gives each the plain key.
func (w *web) settings(section, name string) (found config.Config) {
	var best []int
	for _, entry := range w.git.Config() {
		own, scope, last := config.SplitKey(entry.Key)
		if own != section || !strings.EqualFold(last, name) {
			continue
		}
		rank, covers := closeness(scope, w.base, w.given.Username())
		// Git takes a credential's settings in their order, however close they are.
		if covers && (section == "credential" || slices.Compare(rank, best) >= 0) {
			entry.Key, best = section+"."+last, rank
			found = append(found, entry)
		}
	}
	return found
}

// text returns a variable of the environment, or else the setting http.NAME.
func (w *web) text(name, variable string) string {
	if variable != "" && w.git.Getenv(variable) != "" {
		return w.git.Getenv(variable)
	}
	return w.settings("http", name).Get("http." + name)
}

func (w *web) number(name, variable string, fallback int) int {
	if text := w.text(name, variable); text != "" {
		return config.Entry{Key: "http." + name, Value: text}.Int()
	}
	return fallback
}

// configure reads the http.* settings.
func (w *web) configure() error {
	for _, setting := range [...]struct{ name, variable string }{
		{"proxy", ""}, {"cookieFile", ""}, {"curloptResolve", ""}, {"pinnedPubkey", ""},
		{"sslCAPath", "GIT_SSL_CAPATH"}, {"sslCipherList", "GIT_SSL_CIPHER_LIST"},
	} {
		if setting.variable != "" {
			w.git.RefuseVariable(setting.variable)
		}
		if w.text(setting.name, "") != "" {
			return fmt.Errorf("http.%s is not supported", setting.name)
		}
	}
	for name, harmless := range map[string][]string{
		"emptyAuth": {"false", "auto"}, "maxRetries": {"0", "false"}, "sslCertType": {"PEM"}, "sslKeyType": {"PEM"},
		"proactiveAuth": {"none", "basic", "auto"},
		"sslVersion":    {"sslv2", "sslv3", "tlsv1", "tlsv1.0", "tlsv1.1", "tlsv1.2", "tlsv1.3"},
	} {
		found := w.settings("http", name)
		if value := found.Word("http." + name); value != "" && !slices.Contains(harmless, value) {
			return fmt.Errorf("the setting http.%s=%s is not supported", name, value)
		}
	}
	for _, header := range w.settings("http", "extraHeader") {
		if name, value, ok := strings.Cut(header.Value, ":"); ok {
			w.headers.Add(name, strings.Trim(value, " \t"))
		} else {
			clear(w.headers)
		}
	}
	w.agent = cmp.Or(w.text("userAgent", "GIT_HTTP_USER_AGENT"), agent)
	w.postBuffer = max(w.number("postBuffer", "", 1<<20), maxPacket)
	w.staysPut = w.settings("http", "followRedirects").Word("http.followRedirects") == "false"
	trust, err := w.trust()
	w.transport = &http.Transport{
		DialContext: w.least.watching(w.dial), TLSClientConfig: trust,
		ForceAttemptHTTP2: w.text("version", "") != "HTTP/1.1",
	}
	w.least.bytes = w.number("lowSpeedLimit", "GIT_HTTP_LOW_SPEED_LIMIT", 0)
	w.least.over = time.Duration(min(w.number("lowSpeedTime", "GIT_HTTP_LOW_SPEED_TIME", 0), 1<<30)) * time.Second
	return err
}

func (w *web) trust() (*tls.Config, error) {
	trust := &tls.Config{
		InsecureSkipVerify: w.git.Getenv("GIT_SSL_NO_VERIFY") != "" ||
			!w.settings("http", "sslVerify").Bool("http.sslVerify", true),
	}
	if name := w.text("sslCAInfo", "GIT_SSL_CAINFO"); name != "" {
		trust.RootCAs = x509.NewCertPool()
		trust.RootCAs.AppendCertsFromPEM(w.readPEM(name))
	}
	w.ownTrust = trust.InsecureSkipVerify || trust.RootCAs != nil
	// The setting is a least version, and none below 1.2 is ever spoken.
	if w.text("sslVersion", "GIT_SSL_VERSION") == "tlsv1.3" {
		trust.MinVersion = tls.VersionTLS13
	}
	name := w.text("sslCert", "GIT_SSL_CERT")
	if name == "" || w.base.Scheme != "https" {
		return trust, nil
	}
	pair, err := tls.X509KeyPair(w.readPEM(name), w.readPEM(cmp.Or(w.text("sslKey", "GIT_SSL_KEY"), name)))
	if err != nil {
		return nil, fmt.Errorf("cannot use the client certificate '%s': %w", name, err)
	}
	trust.Certificates = []tls.Certificate{pair}
	return trust, nil
}

func (w *web) readPEM(name string) []byte {
	text, err := w.git.FS.ReadFile(w.git.ExpandHome(name))
	if err != nil {
		fatal.Check(command.Errorf("cannot read the certificates in '%s': %w", name, err))
	}
	return text
}
