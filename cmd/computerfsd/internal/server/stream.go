package server

import (
	"cmp"
	"encoding/json"
	"sync"
)

// event is a line of a streamed exec. The last has a result or an error.
type event struct {
	// Output is in base64, since a piece of it need not be UTF-8.
	Stdout []byte  `json:"stdout,omitempty"`
	Stderr []byte  `json:"stderr,omitempty"`
	Result *result `json:"result,omitempty"`
	Error  string  `json:"error,omitempty"`
	// Status is the one that a plain exec would have had. The answer's own went out with the first output.
	Status int    `json:"status,omitempty"`
	Code   string `json:"code,omitempty"`
	Ran    ran    `json:"ran,omitempty"`
}

// eventStream sends each event as it happens.
type eventStream struct {
	mutex    sync.Mutex // keeps lines whole
	response *response
}

func (s *eventStream) send(next event) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.response.Header().Set("Content-Type", "application/x-ndjson")
	if err := json.NewEncoder(s.response).Encode(next); err != nil {
		return err
	}
	return s.response.FlushError()
}

type eventWriter func([]byte) error

func (w eventWriter) Write(p []byte) (int, error) { return len(p), w(p) }

func (s *Server) execStream(c *call) error {
	request, err := readRequest(c, defaultTimeout)
	if err != nil {
		return err
	}
	if _, err := c.open(); err != nil {
		return err
	}
	// Output is provisional: only the last line waits for the replica.
	commit := c.postponeCommit()
	events := &eventStream{response: c.response}
	request.Stdout = eventWriter(func(p []byte) error { return events.send(event{Stdout: p}) })
	request.Stderr = eventWriter(func(p []byte) error { return events.send(event{Stderr: p}) })
	result, err := s.run(c, request)
	switch err = cmp.Or(commit(), err); {
	case err == nil:
		return events.send(event{Result: &result})
	case c.status != 0:
		failure := c.report(c.explain(err))
		return events.send(event{Error: failure.Message, Status: failure.status, Code: failure.Code, Ran: failure.Ran})
	default:
		return err
	}
}
