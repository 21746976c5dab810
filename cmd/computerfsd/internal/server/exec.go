package server

import (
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
	Stdin     string            `json:"stdin"`
	TimeoutMs float64           `json:"timeoutMs"`
}

func readRequest(c *call) (computerfs.Request, error) {
	var body execBody
	if err := decode(c, &body); err != nil {
		return computerfs.Request{}, err
	}
	if body.Script == nil {
		return computerfs.Request{}, refusal(http.StatusBadRequest, `the body needs a "script"`)
	}
	if body.TimeoutMs < 0 || body.TimeoutMs > float64(maxTimeout.Milliseconds()) {
		return computerfs.Request{}, refusal(http.StatusBadRequest, "timeoutMs must be positive, within a limit of 24 hours")
	}
	request := computerfs.Request{Script: *body.Script, Dir: body.Dir, Env: body.Env, Timeout: defaultTimeout}
	if body.TimeoutMs > 0 {
		request.Timeout = max(1, time.Duration(body.TimeoutMs*float64(time.Millisecond)))
	}
	if body.Stdin != "" {
		request.Stdin = strings.NewReader(body.Stdin)
	}
	return request, nil
}

// admit counts a running script, or refuses it.
func (s *Server) admit() (leave func(), err error) {
	select {
	case s.scripts <- struct{}{}:
		return func() { <-s.scripts }, nil
	default:
		return nil, refusal(http.StatusTooManyRequests,
			"the server is at its limit of %d running scripts", s.config.MaxRunning)
	}
}

func (s *Server) run(c *call, request computerfs.Request) (computerfs.Result, error) {
	workspace, err := c.open()
	if err != nil {
		return computerfs.Result{}, err
	}
	leave, err := s.admit()
	if err != nil {
		return computerfs.Result{}, err
	}
	defer leave()
	return workspace.Exec(c.context(), request)
}

func (s *Server) exec(c *call) error {
	request, err := readRequest(c)
	if err != nil {
		return err
	}
	result, err := s.run(c, request)
	if err != nil {
		return err
	}
	return answer(c.response, http.StatusOK, result)
}
