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
	if err := s.checkOffers(into, request.Depth); err != nil {
		return err
	}
	rules := packing.RulesFor(into, "fetch")
	answer, err := s.channel.ask(s.fetchMessage(into, request).writeTo)
	if err != nil {
		return err
	}
	moved := boundary{shallow: map[object.ID]bool{}}
	for _, id := range s.shallow {
		moved.shallow[id] = true
	}
	if err := readUpToPack(answer, &moved); err != nil {
		return err
	}
	if request.Complete && (len(s.shallow) > 0 || len(moved.shallow) > 0 && !request.Depth.IsSet()) {
		return errShallowSource
	}
	pack := newBands(answer, &relay{git: s.git})
	arrival := packing.Arrival{Shallow: moved.shallow, Progress: progressOf(s.git, s.progress), Rules: rules}
	if err := packing.Receive(into, pack, arrival); err != nil {
		return err
	}
	if at := slices.IndexFunc(request.Wants, func(id object.ID) bool { return !into.Objects.Has(id) }); at >= 0 {
		return fmt.Errorf("the remote did not send all necessary objects: %s is missing", request.Wants[at])
	}
	return moved.save(into, request.Depth)
}

// checkOffers refuses a fetch that the server would take for another.
func (s *server) checkOffers(into *repo.Repo, depth Depth) error {
	switch {
	case !s.offered("shallow") && (depth.IsSet() || len(into.Objects.Shallow()) > 0):
		return errors.New("Server does not support shallow clients")
	case s.version2:
		return nil
	case depth.Relative && !s.offered("deepen-relative"):
		return errors.New("Server does not support --deepen")
	case !depth.Since.IsZero() && !s.offered("deepen-since"):
		return errors.New("Server does not support --shallow-since")
	case !s.offered("side-band-64k") && !s.offered("side-band"):
		return errors.New("a server with no side-band is not supported")
	}
	return nil
}

// fetchMessage says in one request all that we want and have. That costs no more round trips, and
// the remote-tracking branches tell the server nearly all that a longer talk would.
func (s *server) fetchMessage(into *repo.Repo, request FetchRequest) (text message) {
	features := []string{"thin-pack", "ofs-delta"}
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
		// Azure DevOps refuses a request that does not ask for multi_ack.
		features = append(features, "multi_ack_detailed", "multi_ack")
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

// readUpToPack reads what precedes the pack.
func readUpToPack(answer *packets, moved *boundary) error {
	for !answer.atBands() {
		packet, err := answer.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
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
			return refusal(line)
		case "", "ACK", "NAK", "shallow-info", "packfile":
		default:
			return fmt.Errorf("protocol error: unexpected %q", line)
		}
	}
	return nil
}
