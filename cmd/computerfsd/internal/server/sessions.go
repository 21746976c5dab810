package server

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// sessionsSetting lists the latest sessions that a workspace has had, as hashes. Their state may hold
// secrets, so it is never stored. The list lets any later owner tell a lost session from a new one.
const sessionsSetting = "server.sessions"

// enterSession comes before each script, and reports whether its session had a state that is gone.
func (c *call) enterSession(name, backend string) (lost bool) {
	if name == "" {
		return false
	}
	c.held.hasSessions.Store(true)
	if _, alive := c.held.workspace.SessionDir(name, backend); alive {
		return false
	}
	return slices.Contains(c.held.knownSessions(), sessionHash(name, backend))
}

// leaveSession comes after each script, and lists its session once that has a state to lose.
func (c *call) leaveSession(name, backend string) {
	if _, alive := c.held.workspace.SessionDir(name, backend); !alive {
		return
	}
	c.held.settings.Lock()
	defer c.held.settings.Unlock()
	known := c.held.knownSessions()
	hash := sessionHash(name, backend)
	if slices.Contains(known, hash) {
		return
	}
	known = append(known, hash)
	known = known[max(0, len(known)-2*computerfs.MaxSessions):]
	if err := lowlevel.FS.SetSetting(c.held.workspace.FS(), sessionsSetting, strings.Join(known, " ")); err != nil {
		c.server.config.Logger.Warn("cannot list a session", "workspace", c.name(), "error", err)
	}
}

func (s *slot) knownSessions() []string {
	list, _ := lowlevel.FS.Setting(s.workspace.FS(), sessionsSetting) // the script meets the same failure
	return strings.Fields(list)
}

func sessionHash(name, backend string) string {
	sum := sha256.Sum256([]byte(backend + "\x00" + name))
	return hex.EncodeToString(sum[:8])
}

func describeLostSession(name string) string {
	return fmt.Sprintf("the session %q had ended, so this call started without its directory, variables and functions",
		name)
}
