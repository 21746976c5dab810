package curl

import (
	"crypto/tls"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/units"
)

const version = "7.88.1"

// remoteName stands in the list of outputs for -O. No file has this name.
const remoteName = "\x00"

type options struct {
	urls                 []string
	noGlob, pathAsIs     bool
	method, agent        string
	referer, user, token string
	byteRange, resume    string
	headers, cookies     []string
	cookieJar            string
	head, get, http10    bool
	compressed           bool

	data, query []field
	form        []field
	json        bool
	uploads     []string

	outputs                         []string
	outputDir, headerFile, writeOut string
	allRemoteNames, headerName      bool
	createDirs, removeOnError       bool
	include, verbose                bool
	silent, showError               bool
	fail, failWithBody, failEarly   bool
	maxSize                         int64

	follow, trustRedirects bool
	maxRedirects           int
	keepPost               []int

	family                       string
	protocols, redirectProtocols string
	insecure                     bool
	authorities                  string
	minTLS                       uint16
	timeout, connectTimeout      time.Duration
	readTimeout                  time.Duration
	retries                      int
	retryDelay, retryTime        time.Duration
	retryRefused, retryAll       bool
}

func parseOptions(env *command.Env) (*options, error) {
	o := &options{agent: "curl/" + version, family: "tcp", maxRedirects: 50}
	showVersion := func(string) error {
		env.Stdout.Line("curl " + version + " (computerfs)\nProtocols: file http https")
		return command.Exit(0)
	}
	parser := command.Parser{
		Options: slices.Concat(o.requestOptions(), o.bodyOptions(), o.outputOptions(), o.connectionOptions(),
			[]command.Option{command.Func("-V --version", showVersion, "show the version")}),
		OnOperand: func(url string) { o.urls = append(o.urls, url) },
	}
	if _, err := parser.Parse(env, env.Args); err != nil {
		return nil, err
	}
	sendsData := len(o.data) > 0 && !o.get
	methods := slices.DeleteFunc([]bool{o.head, sendsData, len(o.form) > 0, len(o.uploads) > 0},
		func(chosen bool) bool { return !chosen })
	switch {
	case len(o.urls) == 0:
		return nil, command.Usagef("no URL specified!")
	case len(methods) > 1:
		return nil, command.Usagef("You can only select one HTTP request method: -d, -F, -I or -T")
	case o.fail && o.failWithBody:
		return nil, command.Usagef("You must select either --fail or --fail-with-body, not both.")
	}
	return o, nil
}

func (o *options) requestOptions() []command.Option {
	keepPost := func(status int) command.Option {
		return command.Do(fmt.Sprint("--post", status), func() { o.keepPost = append(o.keepPost, status) },
			"keep POST after this redirect")
	}
	return []command.Option{
		command.List("--url=URL", &o.urls, "a URL to work on"),
		command.Flag("-g --globoff", &o.noGlob, "take {} and [] in URLs as they are"),
		command.Flag("--path-as-is", &o.pathAsIs, "keep . and .. in the path"),
		command.Text("-X --request=METHOD", &o.method, "the method"),
		command.Flag("-I --head", &o.head, "ask for the headers alone"),
		command.List("-H --header=LINE", &o.headers, "add or replace a header; @FILE for several"),
		command.Text("-A --user-agent=NAME", &o.agent, "the User-Agent header"),
		command.Text("-e --referer=URL", &o.referer, "the Referer header"),
		command.Text("-u --user=NAME:PASSWORD", &o.user, "basic authentication"),
		command.Implied("--basic", "the only kind that -u uses"),
		command.Text("--oauth2-bearer=TOKEN", &o.token, "bearer authentication"),
		command.List("-b --cookie=DATA", &o.cookies, "send NAME=VALUE, or the cookies in a file"),
		command.Text("-c --cookie-jar=FILE", &o.cookieJar, "save cookies at the end"),
		command.Text("-r --range=RANGE", &o.byteRange, "ask for these bytes"),
		command.Func("-C --continue-at=OFFSET", o.setResume, "resume a download; - for the file's size"),
		command.Flag("--compressed", &o.compressed, "accept gzip, deflate and zstd"),
		command.Flag("-L --location", &o.follow, "follow redirects"),
		command.Do("--location-trusted", func() { o.follow, o.trustRedirects = true, true },
			"follow them, with credentials for any host"),
		integer("--max-redirs=COUNT", &o.maxRedirects, "follow at most this many"),
		keepPost(301), keepPost(302), keepPost(303),
		command.Flag("-0 --http1.0", &o.http10, "speak HTTP/1.0"),
		command.Set("--http1.1", &o.http10, false, "speak HTTP/1.1"),
		command.Implied("-q --disable", "no .curlrc is read"),
	}
}

func (o *options) bodyOptions() []command.Option {
	collect := func(spelling string, list *[]field, kind fieldKind, help string) command.Option {
		return command.Func(spelling, func(text string) error {
			*list, o.json = append(*list, field{kind, text}), o.json || kind == fieldJSON
			return nil
		}, help)
	}
	return []command.Option{
		collect("-d --data --data-ascii=DATA", &o.data, fieldText, "post DATA, or @FILE without its line ends"),
		collect("--data-binary=DATA", &o.data, fieldBinary, "post DATA, or @FILE as it is"),
		collect("--data-raw=DATA", &o.data, fieldRaw, "post DATA, even if it starts with @"),
		collect("--data-urlencode=DATA", &o.data, fieldEncoded, "post [NAME]=TEXT or [NAME]@FILE, encoded"),
		collect("--json=DATA", &o.data, fieldJSON, "post DATA or @FILE as JSON"),
		command.Flag("-G --get", &o.get, "put the data in the URL instead"),
		collect("--url-query=DATA", &o.query, fieldEncoded, "add to the URL's query, encoded"),
		collect("-F --form=NAME=VALUE", &o.form, fieldText, "post a form field; @FILE attaches, <FILE reads"),
		collect("--form-string=NAME=VALUE", &o.form, fieldRaw, "post a form field as it is"),
		command.List("-T --upload-file=FILE", &o.uploads, "put a file"),
	}
}

func (o *options) outputOptions() []command.Option {
	return []command.Option{
		command.List("-o --output=FILE", &o.outputs, "save to a file"),
		command.Do("-O --remote-name", func() { o.outputs = append(o.outputs, remoteName) }, "save under the URL's name"),
		command.Flag("--remote-name-all", &o.allRemoteNames, "do so for every URL"),
		command.Flag("-J --remote-header-name", &o.headerName, "with -O, prefer the name that the server gives"),
		command.Text("--output-dir=DIR", &o.outputDir, "save in this directory"),
		command.Flag("--create-dirs", &o.createDirs, "make the output's directories"),
		command.Flag("--remove-on-error", &o.removeOnError, "remove the output of a failed transfer"),
		command.Func("--max-filesize=SIZE", o.setMaxSize, "fail on a larger download"),
		command.Flag("-i --include", &o.include, "show the response's headers"),
		command.Text("-D --dump-header=FILE", &o.headerFile, "save them to a file"),
		command.Text("-w --write-out=FORMAT", &o.writeOut, "print facts such as %{http_code} afterwards"),
		command.Flag("-f --fail", &o.fail, "give status 22 and no body for an HTTP error"),
		command.Flag("--fail-with-body", &o.failWithBody, "give status 22 and the body"),
		command.Flag("--fail-early", &o.failEarly, "stop at the first URL that fails"),
		command.Flag("-s --silent", &o.silent, "print no messages"),
		command.Flag("-S --show-error", &o.showError, "print errors even so"),
		command.Flag("-v --verbose", &o.verbose, "show both sides' headers on the error stream"),
		command.Implied("-# --progress-bar --no-progress-meter", "progress is never shown"),
		command.Implied("-N --no-buffer", "output is never held back"),
	}
}

func (o *options) connectionOptions() []command.Option {
	return []command.Option{
		seconds("-m --max-time=SECONDS", &o.timeout, "limit each transfer's time"),
		seconds("--connect-timeout=SECONDS", &o.connectTimeout, "limit the time to connect"),
		integer("--retry=COUNT", &o.retries, "try again after a passing fault"),
		seconds("--retry-delay=SECONDS", &o.retryDelay, "wait this long between tries"),
		seconds("--retry-max-time=SECONDS", &o.retryTime, "start no try after this long"),
		command.Flag("--retry-connrefused", &o.retryRefused, "also after a failure to connect"),
		command.Flag("--retry-all-errors", &o.retryAll, "also after any error"),
		command.Set("-4 --ipv4", &o.family, "tcp4", "use IPv4 alone"),
		command.Set("-6 --ipv6", &o.family, "tcp6", "use IPv6 alone"),
		command.Text("--proto=LIST", &o.protocols, "allow protocols, as in =https or -http"),
		command.Text("--proto-redir=LIST", &o.redirectProtocols, "the same, for redirects"),
		command.Flag("-k --insecure", &o.insecure, "accept any certificate"),
		command.Text("--cacert=FILE", &o.authorities, "trust these authorities alone"),
		command.Set("--tlsv1.2", &o.minTLS, tls.VersionTLS12, "need TLS 1.2 or later"),
		command.Set("--tlsv1.3", &o.minTLS, tls.VersionTLS13, "need TLS 1.3"),
		command.Implied("--noproxy=HOSTS", "no proxy is ever used"),
	}
}

func badNumber(spelling string) error {
	name, _, _ := strings.Cut(spelling[strings.Index(spelling, "--"):], "=")
	return command.Usagef("option %s: expected a proper numerical parameter", name)
}

func integer(spelling string, target *int, help string) command.Option {
	return command.Func(spelling, func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < -1 {
			return badNumber(spelling)
		}
		return nil
	}, help)
}

func seconds(spelling string, target *time.Duration, help string) command.Option {
	return command.Func(spelling, func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !(value >= 0 && value <= math.MaxInt32) {
			return badNumber(spelling)
		}
		*target = time.Duration(value * float64(time.Second))
		return nil
	}, help)
}

func (o *options) setResume(text string) error {
	if _, err := strconv.ParseUint(text, 10, 63); err != nil && text != "-" {
		return badNumber("--continue-at")
	}
	o.resume = text
	return nil
}

func (o *options) setMaxSize(text string) (err error) {
	if o.maxSize, err = units.Parse(strings.ToUpper(text)); err != nil {
		return badNumber("--max-filesize")
	}
	return nil
}

// permits reports whether a list such as "=https" or "-all,+http" leaves a protocol allowed.
func permits(list, protocol string) bool {
	allowed := true
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		if name := strings.TrimLeft(item, "+-="); name == protocol || name == "all" {
			allowed = item[0] != '-'
		} else if strings.HasPrefix(item, "=") {
			allowed = false
		}
	}
	return allowed
}
