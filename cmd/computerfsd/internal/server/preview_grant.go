package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	defaultPreviewLife = 24 * time.Hour
	maxPreviewLife     = 365 * 24 * time.Hour
)

// previewGrant lets its holder reach one port of one workspace. Its token is signed with the server's,
// so nothing is stored, and any server accepts it.
type previewGrant struct {
	workspace string
	port      port
	expires   time.Time
}

func (s *Server) sign(purpose, text string) []byte {
	mac := hmac.New(sha256.New, []byte(s.config.Token))
	mac.Write([]byte(purpose + "\x00" + text))
	return mac.Sum(nil)
}

// previewToken has only characters that a URL and a cookie take as they are. No name has a '~'.
func (s *Server) previewToken(grant previewGrant) string {
	text := fmt.Sprintf("%s~%s~%d", grant.workspace, grant.port, grant.expires.Unix())
	return text + "~" + base64.RawURLEncoding.EncodeToString(s.sign("preview token", text))
}

// previewLabel starts the host name of a workspace's port. It is one label, as a wildcard certificate needs.
func (s *Server) previewLabel(grant previewGrant) string {
	signature := s.sign("preview host", grant.workspace+"~"+grant.port.String())
	return grant.port.String() + "-" + hex.EncodeToString(signature[:16])
}

// readPreviewToken accepts a token only at its own host, so that no two previews share an origin.
func (s *Server) readPreviewToken(token, host string) (previewGrant, bool) {
	parts := strings.Split(token, "~")
	if len(parts) != 4 {
		return previewGrant{}, false
	}
	// A part that does not parse makes another token, below.
	target, _ := parsePort(parts[1])
	expires, _ := strconv.ParseInt(parts[2], 10, 64)
	grant := previewGrant{parts[0], target, time.Unix(expires, 0)}
	label, _, _ := strings.Cut(host, ".")
	signed := hmac.Equal([]byte(token), []byte(s.previewToken(grant)))
	return grant, signed && strings.EqualFold(label, s.previewLabel(grant)) && time.Now().Before(grant.expires)
}

func (s *Server) grantPreview(c *call) error {
	if s.config.PreviewURL == nil {
		return refusal(http.StatusBadRequest, "this server has no previews: its operator starts it with --preview-listen")
	}
	if err := CheckName(c.name()); err != nil {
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
	if body.ExpiresIn < 1 || body.ExpiresIn > maxPreviewLife.Seconds() {
		return refusal(http.StatusBadRequest, "expiresIn is a number of seconds, from 1 to a year's")
	}
	life := time.Duration(body.ExpiresIn * float64(time.Second))
	grant := previewGrant{c.name(), target, time.Now().Add(life).Round(time.Second)}
	entrance := url.URL{
		Scheme: s.config.PreviewURL.Scheme, Host: s.previewLabel(grant) + "." + s.config.PreviewURL.Host,
		Path: "/", RawQuery: previewParameter + "=" + s.previewToken(grant),
	}
	return answer(c.response, http.StatusOK, struct {
		URL     string    `json:"url"`
		Expires time.Time `json:"expires"`
	}{entrance.String(), grant.expires.UTC()})
}
