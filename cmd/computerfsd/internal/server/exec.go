package server

import (
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/computerfs/computerfs"
)

const (
	defaultTimeout = 2 * time.Minute
	maxTimeout     = 24 * time.Hour
)

type execBody struct {
	Script    *string           `json:"script"`
	Dir       string            `json:"cwd"`
	Env       map[string]string `json:"env"`
	Stdin     *string           `json:"stdin"`
	TimeoutMs float64           `json:"timeoutMs"`
	Session   string            `json:"session"`
	Backend   string            `json:"backend"`
}

// result is what an exec answers with.
type result struct {
	computerfs.Result
	SessionLost bool `json:"sessionLost,omitempty"`
}

var errNoLinux = refusal(http.StatusBadRequest,
	"this server has no linux backend: the operator must start it with --backend linux")

// readRequest gives the timeout to a script that names none.
func readRequest(c *call, timeout time.Duration) (computerfs.Request, error) {
	var body execBody
	if err := decode(c, &body); err != nil {
		return computerfs.Request{}, err
	}
	if body.Script == nil {
		return computerfs.Request{}, refusal(http.StatusBadRequest, `the body needs a "script"`)
	}
	if body.TimeoutMs < 0 || body.TimeoutMs > float64(maxTimeout.Milliseconds()) {
		return computerfs.Request{}, refusal(http.StatusBadRequest, "timeoutMs must be positive, and the limit is 24 hours")
	}
	backend, err := c.server.chooseBackend(body.Backend)
	if err != nil {
		return computerfs.Request{}, err
	}
	request := computerfs.Request{
		Script: *body.Script, Dir: body.Dir, Env: body.Env, Timeout: timeout, Session: body.Session, Backend: backend,
		// A machine's calls share processes and ports, whatever their sessions.
		KeepBackground: backend == computerfs.LinuxBackend,
	}
	if body.TimeoutMs > 0 {
		request.Timeout = max(1, time.Duration(body.TimeoutMs*float64(time.Millisecond)))
	}
	if body.Stdin != nil {
		request.Stdin = strings.NewReader(*body.Stdin)
	}
	return request, nil
}

// chooseBackend takes an empty name for the server's default.
func (s *Server) chooseBackend(name string) (string, error) {
	switch name {
	case "", s.config.Backend:
		return s.config.Backend, nil
	case computerfs.ShellBackend:
		return name, nil
	case computerfs.LinuxBackend:
		return "", errNoLinux
	default:
		return "", refusal(http.StatusBadRequest, "there is no backend %.100q: choose shell or linux", name)
	}
}

func (s *Server) run(c *call, request computerfs.Request) (result, error) {
	workspace, err := c.open()
	if err != nil {
		return result{}, err
	}
	leave, err := c.held.running.admitCall()
	if err != nil {
		return result{}, err
	}
	defer leave()
	lost := c.enterSession(request.Session, request.Backend)
	started := time.Now()
	ended, err := workspace.Exec(c.context(), request)
	s.metrics.countScript(request.Backend, started, err == nil && ended.ExitCode == 0)
	c.leaveSession(request.Session, request.Backend)
	if lost && err == nil {
		notice := "computerfs: " + describeLostSession(request.Session) + "\n"
		if request.Stderr == nil {
			ended.Stderr += notice
		} else {
			_, err = io.WriteString(request.Stderr, notice)
		}
	}
	return result{ended, lost}, err
}

func (s *Server) exec(c *call) error {
	request, err := readRequest(c, defaultTimeout)
	if err != nil {
		return err
	}
	result, err := s.run(c, request)
	if err != nil {
		return err
	}
	return answer(c.response, http.StatusOK, result)
}
