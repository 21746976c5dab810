package curl

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/datetime"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

// wget's exit statuses.
const (
	wgetGeneric        = 1
	wgetUsage          = 2
	wgetFile           = 3
	wgetNetwork        = 4
	wgetCertificate    = 5
	wgetAuthentication = 6
	wgetServer         = 8
)

// wget is a run of wget. It makes curl's transfers, and so has the same grants and secrets.
type wget struct {
	*session
	wgetOptions
	// log and whole are the files of -o and -O, or nil.
	log, whole *sqlfs.File
}

func runWget(env *command.Env) error {
	w := &wget{
		session: &session{env: env, options: &options{
			agent: "Wget/" + wgetVersion, family: "tcp", maxRedirects: 20, readTimeout: 15 * time.Minute,
		}},
		wgetOptions: wgetOptions{verbosity: verbose, tries: 20, longestWait: 10 * time.Second},
	}
	urls, err := w.parse()
	if err != nil {
		return err
	}
	if urls, err = w.start(urls); err == nil {
		err = w.openFiles()
	}
	defer w.closeFiles()
	if err != nil {
		return err
	}
	for i, url := range urls {
		if i > 0 {
			w.sleep(w.wait)
		}
		w.noteStatus(w.fetch(url))
	}
	if !w.keepsSessionCookies {
		w.jar.cookies = slices.DeleteFunc(w.jar.cookies, func(c cookie) bool { return c.expires == 0 })
	}
	w.saveCookies()
	return nil
}

// start checks the options, reads the files that they name, and returns all the URLs.
func (w *wget) start(urls []string) ([]string, error) {
	if w.inputFile != "" {
		list, err := w.readAll(w.inputFile)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(list) {
			if line = strings.TrimSpace(line); line != "" {
				urls = append(urls, line)
			}
		}
	}
	sends := w.bodyText != nil || w.bodyFile != nil
	switch {
	case len(urls) == 0 && w.inputFile == "":
		return nil, command.Errorf("missing URL\nUsage: wget [OPTION]... [URL]...")
	case w.newerOnly && w.noClobber:
		return nil, command.Errorf("Can't timestamp and not clobber old files at the same time.")
	case w.bodyText != nil && w.bodyFile != nil:
		return nil, command.Errorf("You cannot specify both a text and a file to send.")
	case sends && w.posts == (w.method != ""):
		return nil, command.Errorf("--body-data and --body-file need --method, which --post-data and --post-file refuse.")
	}
	w.method = strings.ToUpper(w.method)
	if w.posts {
		w.method = http.MethodPost
	}
	if !w.compressed && !w.hasHeader("Accept-Encoding") {
		w.headers = append(w.headers, "Accept-Encoding: identity")
	}
	w.loadCookies()
	w.jar.enabled = !w.noCookies
	if w.noCookies {
		w.jar.cookies = nil
	}
	return urls, cmp.Or(w.configureTLS(), w.prepareBody())
}

func (w *wget) prepareBody() error {
	if w.bodyText == nil && w.bodyFile == nil {
		return nil
	}
	w.body = &body{contentType: "application/x-www-form-urlencoded"}
	if w.bodyText != nil {
		w.body.addText(*w.bodyText)
		return nil
	}
	if err := w.addFile(w.body, *w.bodyFile); err != nil {
		w.env.Warnf("%v", err)
		return command.Exit(wgetFile)
	}
	return nil
}

func (w *wget) openForWriting(name string, appends bool) (*sqlfs.File, error) {
	if appends {
		return w.env.FS.OpenFile(name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_APPEND, 0o666)
	}
	return w.env.FS.Create(name)
}

func (w *wget) openFiles() (err error) {
	if w.logFile != "" && w.logFile != "-" {
		if w.log, err = w.openForWriting(w.logFile, w.appendsLog); err != nil {
			return err
		}
	}
	if w.document == "" || w.document == "-" {
		return nil
	}
	if _, err := w.env.FS.Stat(w.document); err == nil && w.noClobber {
		w.say(verbose, "File %s already there; not retrieving.\n", wording.Cite(w.env, w.document))
		return command.Exit(wgetGeneric)
	}
	w.whole, err = w.openForWriting(w.document, w.continues)
	return err
}

func (w *wget) closeFiles() {
	for _, file := range []*sqlfs.File{w.whole, w.log} {
		if file == nil {
			continue
		}
		if err := file.Close(); err != nil {
			w.env.Warnf("%v", command.Errorf("%w", err))
			w.noteStatus(wgetFile)
		}
	}
}

// noteStatus keeps the lowest status of all the URLs, though 1 counts last.
func (w *wget) noteStatus(status int) {
	if old := w.env.Status; old <= wgetGeneric && status > old || status > wgetGeneric && status < old {
		w.env.Status = status
	}
}

func (w *wget) say(level verbosity, format string, args ...any) {
	if w.verbosity < level {
		return
	}
	to := w.env.Stderr()
	if w.log != nil {
		to = w.log
	} else if w.logFile == "-" {
		to = w.env.Stdout
	}
	fmt.Fprintf(to, format, args...)
}

func (w *wget) now() string {
	return time.Now().In(datetime.Zone(w.env.Getenv("TZ"))).Format(time.DateTime)
}

func (w *wget) sleep(duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-w.env.Context.Done():
	}
	w.env.CheckInterrupt()
}
