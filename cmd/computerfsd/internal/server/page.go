package server

import reviewpage "github.com/computerfs/computerfs/cmd/internal/page"

// showPage opens no workspace, and so does not tell whether there is one of that name.
func (s *Server) showPage(c *call) error {
	reviewpage.ServeAsset(c.response, c.request.PathValue("file"))
	return nil
}

// answerPage gives the page no exports, as the server's own files are nobody's checkout.
func (s *Server) answerPage(c *call) error {
	workspace, err := c.open()
	if err != nil {
		return err
	}
	api := reviewpage.API{Workspace: workspace, Name: c.name(), ReadOnly: !c.caller.may(writers)}
	return api.Serve(c.response, c.request, c.request.PathValue("call"))
}
