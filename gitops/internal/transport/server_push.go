package transport

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

var (
	errNotAtomic = errors.New("the receiving end does not support --atomic push")
	errNoOptions = errors.New("the receiving end does not support push options")
)

func (s *server) Push(from *repo.Repo, request PushRequest) error {
	switch {
	case request.Atomic && !s.offered("atomic"):
		return errNotAtomic
	case len(request.Options) > 0 && !s.offered("push-options"):
		return errNoOptions
	case s.offered("push-cert") && s.git.Config().Get("push.gpgSign") == "if-asked":
		return errors.New("the receiving end asks for a signed push, and push.gpgSign=if-asked is not supported")
	case !s.offered("report-status"):
		return errors.New("a server that reports no status is not supported")
	}
	commands, tips := s.pushMessage(from, request), request.tips()
	items, bases := packing.Beyond(from, tips, s.known())
	contents := packing.Plan(from, items)
	contents.ByName = !s.offered("ofs-delta")
	if !s.offered("no-thin") && !request.SelfContained {
		contents.Bases = bases
	}
	answer, err := s.channel.ask(func(to io.Writer) error {
		if err := commands.writeTo(to); err != nil || len(tips) == 0 {
			return err
		}
		return fatal.Catch(func() error {
			from.Objects.SendPack(to, contents)
			return nil
		})
	})
	if err != nil {
		return err
	}
	var banded io.Reader = strings.NewReader("")
	if s.offered("side-band-64k") {
		banded = newBands(answer, &relay{git: s.git})
		answer = newPackets(banded)
	}
	report, err := answer.lines()
	if err != nil {
		return err
	}
	_, _ = io.Copy(io.Discard, banded) // the last hooks speak after the report, which stands without them
	s.readReport(report, request.Updates)
	return nil
}

// tips returns the objects that the updates name.
func (p PushRequest) tips() (ids []object.ID) {
	for _, update := range p.Updates {
		if !update.New.IsZero() {
			ids = append(ids, update.New)
		}
	}
	return ids
}

func (s *server) pushMessage(from *repo.Repo, request PushRequest) (text message) {
	features := []string{"report-status", "side-band-64k", "agent=" + agent}
	if !s.progress {
		features = append(features, "quiet")
	}
	if request.Atomic {
		features = append(features, "atomic")
	}
	if len(request.Options) > 0 {
		features = append(features, "push-options")
	}
	for _, id := range from.Objects.Shallow() {
		text.addf("shallow %s\n", id)
	}
	accepted := "\x00" + s.accept(features...)
	for _, update := range request.Updates {
		text.addf("%s %s %s%s", update.Old, update.New, update.Name, accepted)
		accepted = ""
	}
	text.mark(flush)
	if len(request.Options) > 0 {
		for _, option := range request.Options {
			text.addf("%s", option)
		}
		text.mark(flush)
	}
	return text
}

func (s *server) readReport(report []string, updates []*Update) {
	refusals := map[string]string{}
	for _, line := range report {
		switch word, rest, _ := strings.Cut(line, " "); {
		case word == "unpack" && rest != "ok":
			s.git.Notef("error: remote unpack failed: %s", rest)
		case word == "ok":
			refusals[rest] = ""
		case word == "ng":
			name, reason, _ := strings.Cut(rest, " ")
			refusals[name] = cmp.Or(reason, "failed")
		}
	}
	for _, update := range updates {
		var reported bool
		if update.Refusal, reported = refusals[update.Name]; !reported {
			update.Refusal = "remote failed to report status"
		}
	}
}
