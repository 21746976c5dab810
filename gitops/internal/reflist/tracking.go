package reflist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/status"
)

// counterpart is the field "upstream", or with pushing the field "push".
func (l *Lister) counterpart(ref refs.Ref, pushing bool, argument string) string {
	short, isBranch := strings.CutPrefix(ref.Name, refs.Heads)
	if !isBranch {
		return ""
	}
	settings := l.Config()
	remote, theirs := settings.Get("branch."+short+".remote"), settings.Get("branch."+short+".merge")
	tracked := l.Upstream(short)
	if pushing {
		remote = cmp.Or(settings.Get("branch."+short+".pushRemote"), settings.Get("remote.pushDefault"), remote)
		theirs, tracked = l.pushTarget(short, cmp.Or(remote, "origin"))
	}
	words := strings.Split(argument, ",")
	switch {
	case argument == "remotename":
		return remote
	case argument == "remoteref":
		return theirs
	case tracked == "":
		return ""
	case !slices.Contains(words, "track") && !slices.Contains(words, "trackshort"):
		return l.refName(tracked, strings.TrimPrefix(argument, "nobracket"))
	}
	tracking, sign := status.Tracking{Gone: !l.Refs.Exists(tracked)}, ""
	if !tracking.Gone {
		tracking.Ahead, tracking.Behind = revision.Divergence(l.Repo, ref.ID, l.Refs.ID(tracked))
		sign = []string{"=", ">", "<", "<>"}[min(tracking.Ahead, 1)+2*min(tracking.Behind, 1)]
	}
	if slices.Contains(words, "trackshort") {
		return sign
	}
	text := tracking.Brief()
	if text == "" || slices.Contains(words, "nobracket") {
		return text
	}
	return "[" + text + "]"
}

// pushTarget returns the remote's name for a branch, if a refspec gives one, and the remote-tracking
// branch that a plain git push would move.
func (l *Lister) pushTarget(short, remote string) (theirs, tracked string) {
	refspecs := l.Config().All("remote." + remote + ".push")
	for _, refspec := range refspecs {
		source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if theirs, ok := refs.Map(source, cmp.Or(destination, source), refs.Heads+short); ok {
			return theirs, l.TrackingRef(remote, theirs)
		}
	}
	namesake := l.TrackingRef(remote, refs.Heads+short)
	switch mode := l.Config().Get("push.default"); {
	case refspecs == nil && l.Config().Bool("remote."+remote+".mirror", false):
		return "", namesake
	case refspecs != nil || mode == "nothing":
		return "", ""
	case mode == "upstream" || mode == "tracking":
		return "", l.Upstream(short)
	case mode == "current" || mode == "matching" || namesake == l.Upstream(short):
		return "", namesake
	}
	return "", ""
}
