package transport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

const (
	uploadPack  = "git-upload-pack"
	receivePack = "git-receive-pack"
	agent       = "git/2.39.5"
)

// channel carries requests to a server, and its answers back.
type channel interface {
	// greet starts a service, and returns what it says first.
	greet(service string) ([]string, error)
	// ask sends a request. write runs on another goroutine, perhaps more than once.
	ask(write func(io.Writer) error) (*packets, error)
	close()
}

// server is a repository at the other end of a channel, which speaks version 0 or 2 of the protocol.
type server struct {
	git      *repo.Session
	channel  channel
	progress bool
	version2 bool
	// offers holds its capabilities, with their values if they have any.
	offers  map[string]string
	refs    []Ref
	shallow []object.ID
	// others are objects that it has, and that no reference in refs names.
	others []object.ID
}

func versionFor(git *repo.Session, service string) string {
	version := cmp.Or(git.Config().Get("protocol.version"), "2")
	if !slices.Contains([]string{"0", "1", "2"}, version) {
		fatal.Stopf("unknown value for config 'protocol.version': %s", version)
	}
	if service == receivePack || version != "2" {
		return "version=0"
	}
	return "version=2"
}

func isVersion2(greeting []string) bool { return len(greeting) > 0 && greeting[0] == "version 2" }

func openServer(git *repo.Session, channel channel, endpoint Endpoint) (Connection, error) {
	service := uploadPack
	if endpoint.Pushing {
		service = receivePack
	}
	s := &server{git: git, channel: channel, progress: endpoint.Progress, offers: map[string]string{}}
	greeting, err := channel.greet(service)
	if err == nil {
		err = s.readGreeting(greeting)
	}
	if err != nil {
		channel.close()
		return nil, err
	}
	return s, nil
}

func (s *server) Close() { s.channel.close() }

func (s *server) offered(capability string) bool {
	_, ok := s.offers[capability]
	return ok
}

// accept returns those of the capabilities that the server offers, each after a space.
func (s *server) accept(capabilities ...string) (accepted string) {
	for _, capability := range capabilities {
		if name, _, _ := strings.Cut(capability, "="); s.offered(name) {
			accepted += " " + capability
		}
	}
	return accepted
}

func (s *server) readGreeting(greeting []string) error {
	s.version2 = isVersion2(greeting)
	var head string
	for _, line := range greeting {
		offers := []string{line}
		name, features, _ := strings.Cut(line, "=")
		if !s.version2 {
			line, features, _ = strings.Cut(line, "\x00")
			offers = words(features)
		} else if name == "fetch" || name == "ls-refs" {
			// Version 2 lists the features of a command after its name, as in "fetch=shallow filter".
			offers = words(features)
		}
		for _, offer := range offers {
			name, value, _ := strings.Cut(offer, "=")
			s.offers[name] = value
			if target, ok := strings.CutPrefix(offer, "symref=HEAD:"); ok {
				head = target
			}
		}
		if format := cmp.Or(s.offers["object-format"], "sha1"); format != "sha1" {
			return fmt.Errorf("the object format '%s' is not supported", format)
		}
		if s.version2 || line == "version 1" {
			continue
		}
		if len(words(line)) > 2 {
			return fmt.Errorf("protocol error: unexpected %q", line)
		}
		if err := s.readRef(line); err != nil {
			return err
		}
	}
	if len(s.refs) > 0 && s.refs[0].Name == refs.Head && refs.ValidName(head) {
		s.refs[0].Target = head
	}
	return nil
}

// readRef reads a line of the list of references, in either version's form.
func (s *server) readRef(line string) error {
	words := words(line)
	if len(words) < 2 {
		return fmt.Errorf("protocol error: unexpected %q", line)
	}
	id, ok := object.ParseID(words[0])
	tag, isPeeled := strings.CutSuffix(words[1], "^{}")
	switch ref := (Ref{Name: words[1], ID: id}); {
	case words[0] == "shallow":
		id, _ = object.ParseID(words[1])
		s.shallow = append(s.shallow, id)
	case !ok && words[0] != "unborn":
		return fmt.Errorf("protocol error: unexpected %q", line)
	case isPeeled && len(s.refs) > 0 && s.refs[len(s.refs)-1].Name == tag:
		s.refs[len(s.refs)-1].Peeled = id
	case ref.Name == refs.Head, ok && strings.HasPrefix(ref.Name, "refs/") && refs.ValidName(ref.Name):
		for _, attribute := range words[2:] {
			if name, value, _ := strings.Cut(attribute, ":"); name == "peeled" {
				ref.Peeled, _ = object.ParseID(value)
			} else if name == "symref-target" && refs.ValidName(value) {
				ref.Target = value
			}
		}
		s.refs = append(s.refs, ref)
	case !id.IsZero():
		s.others = append(s.others, id)
	}
	return nil
}

// command opens a request of version 2.
func (s *server) command(name string) (request message) {
	request.addf("command=%s\n", name)
	for capability := range strings.FieldsSeq(s.accept("agent="+agent, "object-format=sha1")) {
		request.addf("%s\n", capability)
	}
	request.mark(delimiter)
	return request
}

func (s *server) List(prefixes ...string) ([]Ref, error) {
	if !s.version2 {
		return slices.Clone(s.refs), nil
	}
	request := s.command("ls-refs")
	for argument := range strings.FieldsSeq("peel symrefs" + s.accept("unborn")) {
		request.addf("%s\n", argument)
	}
	for _, prefix := range prefixes {
		request.addf("ref-prefix %.4096s\n", prefix)
	}
	request.mark(flush)
	answer, err := s.channel.ask(request.writeTo)
	if err != nil {
		return nil, err
	}
	lines, err := answer.lines()
	s.refs = nil
	for i := 0; err == nil && i < len(lines); i++ {
		err = s.readRef(lines[i])
	}
	return slices.Clone(s.refs), err
}

// known returns the objects that the server has said it has.
func (s *server) known() []object.ID {
	ids := slices.Clone(s.others)
	for _, ref := range s.refs {
		ids = append(ids, ref.ID)
	}
	return ids
}
