package curl

import (
	"crypto/tls"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
)

const wgetVersion = "1.21.3"

type verbosity int

const (
	quiet verbosity = iota
	brief
	verbose
)

// wgetOptions holds what wget has beyond the options that it shares with curl.
type wgetOptions struct {
	verbosity             verbosity
	logFile, inputFile    string
	appendsLog, showsHead bool

	document, prefix                string
	continues, noClobber, newerOnly bool
	spider, keepsErrors, ownTimes   bool
	offeredNames, redirectedNames   bool
	directories, noHostDirectory    bool
	cutDirectories                  int

	name, password                 string
	unchallenged                   bool
	bodyText, bodyFile             *string
	posts                          bool
	noCookies, keepsSessionCookies bool

	tries             int
	retriedStatuses   []string
	wait, longestWait time.Duration
}

func (w *wget) parse() (urls []string, err error) {
	showVersion := func(string) error {
		w.env.Stdout.Line("GNU Wget " + wgetVersion + " compatible (computerfs)")
		return command.Exit(0)
	}
	return w.env.Parse(slices.Concat(w.logOptions(), w.fileOptions(), w.askingOptions(), w.networkOptions(),
		[]command.Option{command.Func("-V --version", showVersion, "show the version")})...)
}

func (w *wget) logOptions() []command.Option {
	return []command.Option{
		command.Set("-q --quiet", &w.verbosity, quiet, "print no messages"),
		command.Set("--no-verbose", &w.verbosity, brief, "print one line a file; also -nv"),
		command.Set("-v --verbose", &w.verbosity, verbose, "tell of each step, which is the default"),
		command.Func("-n LETTERS", w.setNegative, "-nv, -nc, -nd or -nH"),
		command.Flag("-S --server-response", &w.showsHead, "show the response's headers"),
		command.Text("-o --output-file=FILE", &w.logFile, "write the messages to FILE"),
		command.Func("-a --append-output=FILE", func(name string) error {
			w.logFile, w.appendsLog = name, true
			return nil
		}, "add them to FILE"),
		command.Implied("--show-progress", "progress is never shown"),
		command.Implied("--progress=STYLE", "likewise"),
	}
}

func (w *wget) setNegative(letters string) error {
	for _, letter := range letters {
		switch letter {
		case 'v':
			w.verbosity = brief
		case 'c':
			w.noClobber = true
		case 'd':
			w.directories = false
		case 'H':
			w.noHostDirectory = true
		default:
			return command.Usagef("unsupported option -- '-n%c'", letter)
		}
	}
	return nil
}

func (w *wget) fileOptions() []command.Option {
	return []command.Option{
		command.Text("-i --input-file=FILE", &w.inputFile, "read URLs from FILE"),
		command.Text("-O --output-document=FILE", &w.document, "write everything to FILE; - is the standard output"),
		command.Text("-P --directory-prefix=DIR", &w.prefix, "save in DIR"),
		command.Flag("-c --continue", &w.continues, "get the rest of a file"),
		command.Flag("--no-clobber", &w.noClobber, "pass over a file that exists; also -nc"),
		command.Flag("-N --timestamping", &w.newerOnly, "replace a file only with a newer one"),
		command.Flag("--no-use-server-timestamps", &w.ownTimes, "do not give a file the server's time"),
		command.Flag("--spider", &w.spider, "only check that it is there"),
		command.Flag("--content-on-error", &w.keepsErrors, "save the body of an error too"),
		command.Flag("--content-disposition", &w.offeredNames, "prefer the name that the server gives"),
		command.Flag("--trust-server-names", &w.redirectedNames, "take the name from the last redirect"),
		command.Flag("-x --force-directories", &w.directories, "save under the URL's host and path"),
		command.Set("--no-directories", &w.directories, false, "undo -x; also -nd"),
		command.Flag("--no-host-directories", &w.noHostDirectory, "with -x, leave out the host; also -nH"),
		command.Count("--cut-dirs=NUM", &w.cutDirectories, "with -x, leave out NUM directories"),
	}
}

func (w *wget) askingOptions() []command.Option {
	sends := func(spelling string, target **string, posts bool, help string) command.Option {
		return command.Func(spelling, func(value string) error {
			*target, w.posts = &value, posts
			return nil
		}, help)
	}
	return []command.Option{
		command.Func("--header=LINE", w.addHeader, "add or replace a header"),
		command.Text("-U --user-agent=NAME", &w.agent, "the User-Agent header"),
		command.Text("--referer=URL", &w.referer, "the Referer header"),
		command.Do("--no-cache", func() {
			w.headers = append(w.headers, "Cache-Control: no-cache", "Pragma: no-cache")
		}, "ask caches for a fresh copy"),
		command.Text("--user --http-user=NAME", &w.name, "basic authentication"),
		command.Text("--password --http-password=TEXT", &w.password, "its password"),
		command.Flag("--auth-no-challenge", &w.unchallenged, "send them before the server asks"),
		command.Text("--method=METHOD", &w.method, "the method"),
		sends("--post-data=TEXT", &w.bodyText, true, "post TEXT"),
		sends("--post-file=FILE", &w.bodyFile, true, "post FILE"),
		sends("--body-data=TEXT", &w.bodyText, false, "with --method, send TEXT"),
		sends("--body-file=FILE", &w.bodyFile, false, "with --method, send FILE"),
		command.Func("--compression=TYPE", func(kind string) (err error) {
			kind, err = command.Choose("--compression", kind, "auto", "gzip", "none")
			w.compressed = kind != "none"
			return err
		}, "auto or gzip to accept a compressed body, or none"),
		command.Count("--max-redirect=NUM", &w.maxRedirects, "follow at most this many"),
		command.Flag("--no-cookies", &w.noCookies, "keep and send no cookies"),
		command.List("--load-cookies=FILE", &w.cookies, "start with the cookies in FILE"),
		command.Text("--save-cookies=FILE", &w.cookieJar, "save cookies at the end"),
		command.Flag("--keep-session-cookies", &w.keepsSessionCookies, "save those with no expiry too"),
	}
}

func (w *wget) addHeader(line string) error {
	name, _, found := strings.Cut(line, ":")
	switch {
	case line == "":
		w.headers = nil
	case !found || name == "" || strings.ContainsAny(name, " \t") || strings.ContainsAny(line, "\r\n"):
		return command.Usagef("--header: Invalid header '%s'.", line)
	default:
		w.headers = append(slices.DeleteFunc(w.headers, func(old string) bool { return isHeader(old, name) }), line)
	}
	return nil
}

// period is an option whose value is a time, in seconds unless it ends in m, h or d.
func period(spelling, help string, targets ...*time.Duration) command.Option {
	return command.Func(spelling, func(text string) error {
		digits, unit := text, time.Second
		sizes := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
		for suffix, size := range sizes {
			if rest, found := strings.CutSuffix(text, suffix); found {
				digits, unit = rest, size
			}
		}
		const longest = 1 << 60
		number, err := strconv.ParseFloat(digits, 64)
		if err != nil || !(number >= 0) {
			return command.Usagef("Invalid time period '%s'", text)
		}
		for _, target := range targets {
			*target = time.Duration(min(number*float64(unit), longest))
		}
		return nil
	}, help)
}

func (w *wget) networkOptions() []command.Option {
	return []command.Option{
		period("-T --timeout=SECONDS", "limit each wait for the server", &w.connectTimeout, &w.readTimeout),
		period("--connect-timeout=SECONDS", "limit the time to connect", &w.connectTimeout),
		period("--read-timeout=SECONDS", "limit each wait for data", &w.readTimeout),
		period("-w --wait=SECONDS", "wait between URLs", &w.wait),
		period("--waitretry=SECONDS", "wait at most this long between tries", &w.longestWait),
		command.Func("-t --tries=NUM", func(text string) (err error) {
			if w.tries, err = strconv.Atoi(strings.Replace(text, "inf", "0", 1)); err != nil || w.tries < 0 {
				return command.Usagef("--tries: Invalid number '%s'.", text)
			}
			return nil
		}, "try this often, and not 20 times; 0 is no limit"),
		command.Flag("--retry-connrefused", &w.retryRefused, "also after a failure to connect"),
		command.Func("--retry-on-http-error=CODES", func(list string) error {
			w.retriedStatuses = append(w.retriedStatuses, strings.Split(list, ",")...)
			return nil
		}, "also after these statuses"),
		command.Set("-4 --inet4-only", &w.family, "tcp4", "use IPv4 alone"),
		command.Set("-6 --inet6-only", &w.family, "tcp6", "use IPv6 alone"),
		command.Flag("--no-check-certificate", &w.insecure, "accept any certificate"),
		command.Text("--ca-certificate=FILE", &w.authorities, "trust these authorities alone"),
		command.Func("--secure-protocol=NAME", func(name string) error {
			name, err := command.Choose("--secure-protocol", strings.ToLower(name), "auto", "tlsv1_2", "tlsv1_3")
			w.minTLS = map[string]uint16{"tlsv1_2": tls.VersionTLS12, "tlsv1_3": tls.VersionTLS13}[name]
			return err
		}, "auto, TLSv1_2 or TLSv1_3"),
		command.Implied("--no-proxy --no-config --no-netrc --no-hsts --no-http-keep-alive", "none of them is ever used"),
	}
}
