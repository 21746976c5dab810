package server

import (
	"net/http"

	"github.com/computerfs/computerfs/cmd/internal/info"
)

type description struct {
	Name string `json:"name"`
	info.Report
	grants
}

func (s *Server) describeWorkspace(c *call) error { return c.sendDescription(http.StatusOK) }

func (c *call) sendDescription(status int) error {
	workspace, err := c.open()
	if err != nil {
		return err
	}
	report, err := info.Of(c.context(), workspace)
	if err != nil {
		return err
	}
	if !c.caller.isOperator() {
		report.Path = c.name() + fileSuffix // where the host keeps it is the operator's to know
	}
	return answer(c.response, status, description{c.name(), report, c.held.grants})
}
