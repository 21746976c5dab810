package enclosure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/computerfs/computerfs/cmd/computerfs/internal/follow"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// serverSocket is the descriptor at which the server has its link to the keeper.
const serverSocket = 3

var errKeeperDied = errors.New("the program was killed")

// Server is the server's side of a run.
type Server struct {
	keeper   peer
	messages <-chan message
	// over ends when the keeper has, with the reason as its cause. ended is set before that, if it was told.
	over  context.Context
	ended *ending
}

// Connect begins the server's part. The context that it returns ends if the run is called off.
func Connect(ctx context.Context) (*Server, context.Context, error) {
	keeper, err := newPeer(os.NewFile(serverSocket, "link"))
	if err != nil {
		return nil, ctx, err
	}
	over, end := context.WithCancelCause(context.Background())
	steps := make(chan message, 2) // Mounted, and Listening or NotListening
	s := &Server{keeper: keeper, messages: steps, over: over}
	ctx, callOff := context.WithCancelCause(ctx)
	go func() {
		defer close(steps)
		cause := errKeeperDied
		for told := range receive(keeper) {
			switch {
			case told.Failed != "":
				cause = errors.New(told.Failed)
			case told.Ended != nil:
				s.ended = told.Ended
			default:
				steps <- told
			}
		}
		if s.ended != nil && cause == errKeeperDied { //nolint:errorlint // not wrapped
			cause = context.Canceled
		}
		end(cause)
		callOff(cause)
	}()
	return s, ctx, nil
}

// Serve has the program started, and returns when it has ended and all is saved.
func (s *Server) Serve(plan Plan) (Outcome, error) {
	view, release, err := transfer.WithIgnored(plan.NewView(), plan.HostDir, plan.Root)
	if err != nil {
		return Outcome{}, err
	}
	defer func() { _ = release() }() // the checkout was only read
	source, subtype := mount.Internal(wiring.Key{}).TableEntry(view, plan.Root)
	_ = s.keeper.Send(message{Build: &layout{ // if it has gone, nothing is mounted
		Dir: []byte(plan.HostDir), Source: []byte(source), Subtype: subtype, StartDir: []byte(plan.StartDir),
		Variables: asBytes(plan.Variables), ReadOnly: asBytes(plan.ReadOnly),
		SecretFile: []byte(plan.SecretFile), Secret: plan.Secret,
	}})
	mounted, open := <-s.messages
	if !open {
		return Outcome{}, context.Cause(s.over)
	}
	if len(mounted.descriptors) != 2 {
		return Outcome{}, errors.New("the mount could not be passed on: raise the limit on open files")
	}
	device, namespace := mounted.descriptors[0], os.NewFile(uintptr(mounted.descriptors[1]), "namespace")
	defer namespace.Close()
	follower, err := follow.New(follow.Config{
		NewView: plan.NewView, Program: plan.Program, HostDir: plan.HostDir, Root: plan.Root,
	})
	if err != nil {
		return Outcome{}, err
	}
	files, err := s.serveMount(plan, view, device, fmt.Sprint("/proc/", mounted.Mounted, "/root", plan.HostDir), follower)
	if err != nil {
		_, _ = follower.Close() // it has had no command
		return Outcome{}, err
	}
	for told := range s.messages {
		if told.Listening && len(told.descriptors) == 1 {
			go follower.Listen(told.descriptors[0])
		} else {
			plan.Warn("cannot detect separate commands here, so writes are grouped by the pauses between them: " +
				told.NotListening)
		}
	}
	if s.ended == nil {
		killAllIn(namespace)
	}
	_ = namespace.Close() // it kept the mount
	saveErr := awaitEnd(files)
	tally, logErr := follower.Close()
	outcome := Outcome{Changers: tally.Changers, NotKept: tally.NotKept}
	if s.ended == nil {
		return outcome, cmp.Or(saveErr, logErr)
	}
	outcome.Stopped = s.ended.Stopped
	if s.ended.NotStarted != "" {
		return outcome, &StartError{s.ended.NotStarted}
	}
	if cause := context.Cause(s.over); !errors.Is(cause, context.Canceled) {
		return outcome, cause
	}
	return outcome, cmp.Or(saveErr, logErr)
}

// serveMount is where the mount is made. This process still sees the real checkout at plan.HostDir, and
// the mount at dir.
func (s *Server) serveMount(plan Plan, view *sqlfs.FS, device int, dir string, follower *follow.Follower,
) (*mount.Server, error) {
	checkout := wiring.Checkout{
		Device: device, Dir: dir, HostDir: plan.HostDir, Root: plan.Root,
		OnChange: func(paths func() []string) { s.tellOfChange(plan, paths()) },
	}
	return mount.Internal(wiring.Key{}).ServeCheckout(view, checkout, follower.Creditor)
}

// tellOfChange has the keeper raise inotify's events, so that a program which watches files sees an undo.
func (s *Server) tellOfChange(plan Plan, paths []string) {
	var changed [][]byte
	for _, name := range paths {
		if rest, inside := strings.CutPrefix(name, plan.Root+"/"); inside {
			changed = append(changed, []byte(plan.HostDir+"/"+rest))
		}
	}
	if changed != nil {
		go func() { _ = s.keeper.Send(message{Changed: changed}) }() // it fails only if the run is over
	}
}

// awaitEnd waits for the mount to go. A copy in some other namespace could keep it for ever.
func awaitEnd(files *mount.Server) error {
	ended := make(chan error, 1)
	go func() { ended <- files.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(killTime):
		return nil
	}
}
