package server

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const defaultPreviewLife = 24 * time.Hour

// previewLabel starts the host name of a workspace's port. It is one label, as a wildcard certificate
// needs. With the generation in it, a later workspace of the same name gets none of a browser's storage.
func previewLabel(grant claims) string {
	sum := sha256.Sum256([]byte(grant.Subject + " " + grant.Generation + " " + grant.Port.String()))
	return grant.Port.String() + "-" + hex.EncodeToString(sum[:16])
}

// readPreviewToken accepts a token only at its own host, so that no two previews share an origin.
func (s *Server) readPreviewToken(token, host string) (claims, bool) {
	grant, err := s.tokens.read(token)
	label, _, _ := strings.Cut(host, ".")
	return grant, err == nil && grant.Access == previewAccess && strings.EqualFold(label, previewLabel(grant))
}

// previewsHeader goes with a forwarded request for a preview, so that the URL leads to the server
// that was asked.
const previewsHeader = "Computerfs-Previews"

func (c *call) previewBase() (*url.URL, error) {
	if c.isForwarded() {
		return url.Parse(c.request.Header.Get(previewsHeader))
	}
	base := c.server.config.PreviewURL
	if base == nil {
		return nil, refusal(http.StatusBadRequest,
			"this server has no previews: the operator must start it with --preview-listen")
	}
	c.request.Header.Set(previewsHeader, base.String())
	return base, nil
}

func (s *Server) grantPreview(c *call) error {
	base, err := c.previewBase()
	if err != nil {
		return err
	}
	target, err := parsePort(c.request.PathValue("port"))
	if err != nil {
		return err
	}
	body := struct {
		ExpiresIn float64 `json:"expiresIn"`
	}{defaultPreviewLife.Seconds()}
	if err := decode(c, &body); err != nil {
		return err
	}
	grant := claims{Access: previewAccess, Port: target}
	grant.ExpiresAt, err = expiryIn(body.ExpiresIn)
	if err != nil {
		return err
	}
	token, err := c.mint(&grant)
	if err != nil {
		return err
	}
	entrance := url.URL{
		Scheme: base.Scheme, Host: previewLabel(grant) + "." + base.Host,
		Path: "/", RawQuery: previewParameter + "=" + token,
	}
	return answer(c.response, http.StatusOK, struct {
		URL     string    `json:"url"`
		Expires time.Time `json:"expires"`
	}{entrance.String(), grant.ExpiresAt.UTC()})
}
