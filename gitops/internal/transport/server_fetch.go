package transport

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

// maxAncestors is how many commits are offered beside the tips, for a branch that was rewritten.
const maxAncestors = 256

func (s *server) Fetch(into *repo.Repo, request FetchRequest) error {
	if !s.offered("shallow") && (request.Depth.IsSet() || len(into.Objects.Shallow()) > 0) {
		return errors.New("Server does not support shallow clients")
	}
	if !s.version2 && !s.offered("side-band-64k") && !s.offered("side-band") {
		return errors.New("a server with no side-band is not supported")
	}
	answer, err := s.channel.ask(s.fetchMessage(into, request).writeTo)
	if err != nil {
		return err
	}
	moved := boundary{shallow: map[object.ID]bool{}}
	for _, id := range s.shallow {
		moved.shallow[id] = true
	}
	first, err := readUpToPack(answer, &moved)
	if err != nil {
		return err
	}
	pack := &bands{packets: answer, messages: &relay{git: s.git}, packet: first}
	arrival := packing.Arrival{Shallow: moved.shallow, Progress: progressOf(s.git, s.progress)}
	if err := packing.Receive(into, pack, arrival); err != nil {
		return err
	}
	if at := slices.IndexFunc(request.Wants, func(id object.ID) bool { return !into.Objects.Has(id) }); at >= 0 {
		return fmt.Errorf("the remote did not send all necessary objects: %s is missing", request.Wants[at])
	}
	return moved.save(into, request.Depth.IsSet())
}

// fetchMessage says in one request all that we want and have. That costs no more round trips, and
// the remote-tracking branches tell the server nearly all that a longer talk would.
func (s *server) fetchMessage(into *repo.Repo, request FetchRequest) (text message) {
	features := []string{"ofs-delta"}
	if !s.progress {
		features = append(features, "no-progress")
	}
	if request.Tags {
		features = append(features, "include-tag")
	}
	if request.Depth.Relative {
		features = append(features, "deepen-relative")
	}
	var accepted string
	if s.version2 {
		text = s.command("fetch")
		for _, feature := range features {
			text.addf("%s\n", feature)
		}
	} else {
		band := "side-band-64k"
		if !s.offered(band) {
			band = "side-band"
		}
		accepted = s.accept(append(features, band, "shallow", "deepen-since", "agent="+agent)...)
	}
	for _, id := range request.Wants {
		text.addf("want %s%s\n", id, accepted)
		accepted = ""
	}
	for _, id := range into.Objects.Shallow() {
		text.addf("shallow %s\n", id)
	}
	if request.Depth.Commits > 0 {
		text.addf("deepen %d\n", request.Depth.Commits)
	} else if request.Depth.IsSet() {
		text.addf("deepen-since %d\n", request.Depth.Since.Unix())
	}
	if !s.version2 {
		text.mark(flush)
	}
	for _, id := range s.haves(into) {
		text.addf("have %s\n", id)
	}
	text.addf("done\n")
	if s.version2 {
		text.mark(flush)
	}
	return text
}

// haves returns the commits that the server is most likely to share with a repository.
func (s *server) haves(r *repo.Repo) (commits []object.ID) {
	tips := []object.ID{r.HeadID()}
	for _, prefix := range [...]string{refs.Remotes, refs.Heads, refs.Tags} {
		for _, ref := range r.Refs.List(prefix) {
			tips = append(tips, ref.ID)
		}
	}
	if len(tips) > 1 {
		tips = append(tips, s.known()...)
	}
	seen := map[object.ID]bool{}
	add := func(ids []object.ID) {
		for _, id := range ids {
			if !seen[id] {
				seen[id], commits = true, append(commits, id)
			}
		}
	}
	add(packing.Commits(r, tips))
	for at, limit := 0, len(commits)+maxAncestors; at < len(commits) && len(commits) < limit; at++ {
		add(r.Objects.Commit(commits[at]).Parents)
	}
	return commits
}

// readUpToPack reads what precedes the pack, and returns the first packet of its bands.
func readUpToPack(answer *packets, moved *boundary) ([]byte, error) {
	for {
		packet, err := answer.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if len(packet) > 0 && packet[0] <= bandError {
			return packet, nil
		}
		line := strings.TrimSuffix(string(packet), "\n")
		word, digits, _ := strings.Cut(line, " ")
		id, _ := object.ParseID(digits)
		switch word {
		case "shallow":
			moved.shallow[id] = true
		case "unshallow":
			moved.unshallow = append(moved.unshallow, id)
		case "ERR":
			return nil, refusal(line)
		case "", "ACK", "NAK", "shallow-info", "packfile":
		default:
			return nil, fmt.Errorf("protocol error: unexpected %q", line)
		}
	}
}
