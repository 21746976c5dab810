package transport

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/packing"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

// receivingShell runs the hooks of a repository that is pushed to: in its git directory, and with
// their output marked as the remote's.
type receivingShell struct {
	command.Shell
	dir      string
	messages *relay
}

func (s receivingShell) Run(call command.Call) (int, error) {
	defer s.messages.finish()
	call.Dir, call.Stdout, call.Stderr = s.dir, s.messages, s.messages
	return s.Shell.Run(call)
}

func (l *local) Push(from *repo.Repo, request PushRequest) error {
	if err := l.checkSettings(request); err != nil {
		return err
	}
	objects := packing.Choose(from, request.tips(), packing.Choice{Has: l.Objects.Has})
	orphaned := func(item objectstore.Item) bool {
		return from.Objects.IsShallow(item.ID) && !hasParents(from, l.Repo, item.ID)
	}
	if slices.ContainsFunc(objects, orphaned) {
		l.Refuse("receive.shallowUpdate", "false")
		refuseRest(request.Updates, "shallow update not allowed")
		return nil
	}
	if err := packing.RulesFor(l.Repo, "receive").CheckAll(from, objects); err != nil {
		fmt.Fprintf(l.messages, "fatal: %s\n", err)
		refuseRest(request.Updates, "unpacker error")
		return nil
	}
	packing.Copy(from, l.Repo, objects)
	l.prepareHooks(request.Options)
	if !l.Hook("pre-receive", describe(request.Updates)) {
		refuseRest(request.Updates, "pre-receive hook declined")
		return nil
	}
	repeats := l.findAliases(request.Updates)
	for _, update := range request.Updates {
		if update.Refusal == "" {
			update.Refusal = l.vet(update)
		}
		if update.Refusal != "" && request.Atomic {
			refuseRest(request.Updates, "atomic push failure")
			return nil
		}
	}
	var made []*Update
	var names []string
	for _, update := range request.Updates {
		if repeats[update] {
			continue
		}
		// Deleting what is not there changes nothing that the last hooks should hear of.
		if update.Refusal == "" && update.New.IsZero() && !l.Refs.Exists(update.Name) {
			continue
		}
		if update.Refusal == "" {
			update.Refusal = l.apply(update)
		}
		if update.Refusal == "" {
			made, names = append(made, update), append(names, update.Name)
		} else if request.Atomic {
			return l.takeBack(made, request.Updates)
		}
	}
	if len(made) > 0 {
		l.Hook("post-receive", describe(made))
		l.Hook("post-update", "", names...)
	}
	return nil
}

// findAliases returns the updates of symbolic references whose targets are given the same update.
// If the two differ, it refuses both.
func (l *local) findAliases(updates []*Update) (repeats map[*Update]bool) {
	repeats, byName := map[*Update]bool{}, map[string]*Update{}
	for _, update := range updates {
		byName[update.Name] = update
	}
	for _, update := range updates {
		target, _ := l.Refs.Resolve(update.Name)
		switch other := byName[target.Name]; {
		case other == nil, other == update:
		case other.New == update.New:
			repeats[update] = true
		default:
			update.Refusal = l.refuse("inconsistent aliased update",
				"refusing inconsistent update between symref '%s' and its target '%s'", update.Name, other.Name)
			other.Refusal = update.Refusal
		}
	}
	return repeats
}

// checkSettings refuses a push that the repository does not take, or would take in a way that we lack.
func (l *local) checkSettings(request PushRequest) error {
	l.Refuse("receive.maxInputSize", "0")
	l.Refuse("receive.procReceiveRefs")
	l.Refuse("receive.updateServerInfo", "false")
	if request.Atomic && !l.Config().Bool("receive.advertiseAtomic", true) {
		return errNotAtomic
	}
	if len(request.Options) > 0 && !l.Config().Bool("receive.advertisePushOptions", false) {
		return errNoOptions
	}
	return nil
}

func (l *local) takeBack(made, all []*Update) (err error) {
	for _, update := range made {
		err = errors.Join(err, l.Refs.Update(refs.Update{Name: update.Name, Old: &update.New, New: update.Old}))
	}
	refuseRest(all, "atomic transaction failed")
	return err
}

func (l *local) prepareHooks(options []string) {
	l.Shell = receivingShell{Shell: l.Shell, dir: l.GitDir, messages: l.messages}
	l.Setenv("GIT_DIR", ".")
	l.Setenv("GIT_PUSH_OPTION_COUNT", strconv.Itoa(len(options)))
	for i, option := range options {
		l.Setenv("GIT_PUSH_OPTION_"+strconv.Itoa(i), option)
	}
}

func describe(updates []*Update) string {
	var text strings.Builder
	for _, update := range updates {
		fmt.Fprintln(&text, update.Old, update.New, update.Name)
	}
	return text.String()
}

func refuseRest(updates []*Update, reason string) {
	for _, update := range updates {
		if update.Refusal == "" {
			update.Refusal = reason
		}
	}
}

// refuse explains a refusal as the remote, and returns its short form.
func (l *local) refuse(short, format string, args ...any) string {
	fmt.Fprintf(l.messages, "error: "+format+"\n", args...)
	return short
}

// policy returns a setting such as receive.denyCurrentBranch, if a branch is checked out.
func (l *local) policy(key, branch string) string {
	if _, busy := l.CheckedOut(branch); !busy {
		return "false"
	}
	if word := strings.ToLower(l.Config().Word(key)); word != "" && word != "refuse" {
		return word
	}
	return "true"
}

// vet returns why an update is refused, or "".
func (l *local) vet(update *Update) string {
	name, isBranch := update.Name, strings.HasPrefix(update.Name, refs.Heads)
	current, _ := l.Head()
	_, isCheckedOut := l.CheckedOut(name)
	switch settings, deleting := l.Config(), update.New.IsZero(); {
	case !strings.HasPrefix(name, "refs/") || path.Dir(name) == "refs":
		return l.refuse("funny refname", "refusing to create funny ref '%s' remotely", name)
	case l.hides(name) && deleting:
		return "deny deleting a hidden ref"
	case l.hides(name):
		return "deny updating a hidden ref"
	case l.policy("receive.denyCurrentBranch", name) == "true":
		return l.refuse("branch is currently checked out", "refusing to update checked out branch: %s\n"+
			"Its files and index would no longer match it. Push to a bare repository or to another\n"+
			"branch, or set 'receive.denyCurrentBranch' to 'updateInstead' there.", name)
	case deleting && isBranch && settings.Bool("receive.denyDeletes", false):
		return l.refuse("deletion prohibited", "denying ref deletion for %s", name)
	case deleting && (name == current || isCheckedOut) &&
		!slices.Contains([]string{"false", "warn", "ignore"}, settings.Word("receive.denyDeleteCurrent")):
		return l.refuse("deletion of the current branch prohibited", "refusing to delete the current branch: %s", name)
	case deleting || !isBranch:
	case !l.isCommit(update.New):
		return l.refuse("failed to update ref", "cannot update ref '%s': %s is not a commit", name, update.New)
	case !update.Old.IsZero() && settings.Bool("receive.denyNonFastForwards", false) &&
		!revision.IsAncestor(l.Repo, update.Old, update.New):
		return l.refuse("non-fast-forward", "denying non-fast-forward %s (you should pull first)", name)
	}
	if !l.Hook("update", "", name, update.Old.String(), update.New.String()) {
		return l.refuse("hook declined", "hook declined to update %s", name)
	}
	return ""
}

func (l *local) isCommit(id object.ID) bool {
	kind, _ := l.Objects.Info(id)
	return kind == object.TypeCommit
}

// apply makes an update, and returns why it failed, or "".
func (l *local) apply(update *Update) (refusal string) {
	move := func() error {
		old := update.Old
		if stored := l.Refs.ID(update.Name); update.New.IsZero() && !l.Objects.Has(stored) {
			old = stored // it was not listed, as its object is missing
		}
		return l.Refs.Update(refs.Update{Name: update.Name, Old: &old, New: update.New, Message: "push"})
	}
	var err error
	switch l.policy("receive.denyCurrentBranch", update.Name) {
	case "updateinstead":
		if err := fatal.Catch(func() error { return l.moveFiles(update, move) }); err != nil {
			return wording.Describe(err)
		}
	case "warn":
		fmt.Fprintln(l.messages, "warning: updating the current branch")
		fallthrough
	default:
		err = move()
	}
	if err != nil {
		return l.refuse("failed to update ref", "%s", wording.Describe(err))
	}
	return ""
}

// moveFiles brings the working tree that is on a branch along with it, if that tree is clean.
func (l *local) moveFiles(update *Update, move func() error) error {
	checkout, _ := l.CheckedOut(update.Name)
	r := fatal.Must(l.OpenRepo(checkout.Dir))
	if r.HasHook("push-to-checkout") {
		return errors.New("the push-to-checkout hook is not supported")
	}
	return worktree.Edit(r, func(tx *worktree.Transaction) error {
		old := r.Objects.TreeOf(update.Old)
		switch {
		case len(tx.Changes(pathspec.Set{})) > 0:
			return errors.New("Working directory has unstaged changes")
		case !slices.Equal(tx.StagedFiles(), tx.Files(old)):
			return errors.New("Working directory has staged changes")
		case tx.Switch(old, r.Objects.TreeOf(update.New)) != nil:
			return errors.New("Could not update working tree to new HEAD")
		}
		tx.Finally(move)
		return nil
	})
}
