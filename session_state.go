package computerfs

import (
	"cmp"
	"fmt"
	"maps"
	"sync"
)

// The bounds on the sessions of one open workspace.
const (
	// MaxSessions is how many are kept. The one that has been unused longest is forgotten first.
	MaxSessions = 256
	// MaxSessionBytes is the size of the largest state that is kept.
	MaxSessionBytes = 1 << 20

	maxSessionName = 256
)

// sessionState is what a call leaves for the next of its session.
type sessionState struct {
	state []byte
	dir   string
}

type sessionKey struct{ name, backend string }

// namedSession is the session that a [Request] names. The table's mutex guards it.
type namedSession struct {
	sessionState
	// used and changed are readings of the table's clock.
	used, changed int64
}

// sessionTable holds a workspace's sessions. A call keeps hold of the one that it started from, so
// it cannot bring back one that has been forgotten since.
type sessionTable struct {
	mutex    sync.Mutex // guards the fields below
	sessions map[sessionKey]*namedSession
	clock    int64
}

// open returns a session, which it adds if need be, and a copy of it as it is.
func (t *sessionTable) open(key sessionKey) (*namedSession, namedSession) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	session := t.sessions[key]
	if session == nil {
		t.makeRoom()
		session = &namedSession{}
		t.sessions[key] = session
	}
	t.clock++
	session.used = t.clock
	return session, *session
}

func (t *sessionTable) makeRoom() {
	if t.sessions == nil {
		t.sessions = map[sessionKey]*namedSession{}
	}
	if len(t.sessions) < MaxSessions {
		return
	}
	var oldest sessionKey
	for key, session := range t.sessions {
		if t.sessions[oldest] == nil || session.used < t.sessions[oldest].used {
			oldest = key
		}
	}
	delete(t.sessions, oldest)
}

// store keeps what a call left. If since is not nil, it does so only if the session is still as it
// was then. Of a state that is too large it keeps the directory, and returns an error.
func (t *sessionTable) store(session *namedSession, left sessionState, since *namedSession) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if since != nil && since.changed != session.changed {
		return nil
	}
	before := session.sessionState
	session.dir = cmp.Or(left.dir, session.dir)
	var err error
	if len(left.state) > MaxSessionBytes {
		err = fmt.Errorf("the variables and functions are over a session's limit of %d bytes, "+
			"so they keep their values from before this call", MaxSessionBytes)
	} else if left.state != nil {
		session.state = left.state
	}
	// A first state has nothing to be compared with, and as a rule is the one that every call starts from.
	if cmp.Or(before.dir, defaultDir) != cmp.Or(session.dir, defaultDir) ||
		before.state != nil && string(before.state) != string(session.state) {
		t.clock++
		session.changed = t.clock
	}
	return err
}

// SessionDir returns the directory in which a session's next call starts. It reports false if no call
// has left the session a state yet. An empty backend is ShellBackend.
func (w *Workspace) SessionDir(name, backend string) (string, bool) {
	w.sessions.mutex.Lock()
	defer w.sessions.mutex.Unlock()
	session := w.sessions.sessions[sessionKey{name, cmp.Or(backend, ShellBackend)}]
	if session == nil || session.dir == "" {
		return defaultDir, false
	}
	return session.dir, session.state != nil
}

// ForgetSession makes a session's next call start afresh, on every backend. Its jobs go on.
func (w *Workspace) ForgetSession(name string) {
	w.sessions.mutex.Lock()
	defer w.sessions.mutex.Unlock()
	maps.DeleteFunc(w.sessions.sessions, func(key sessionKey, _ *namedSession) bool { return key.name == name })
}
