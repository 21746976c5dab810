package server

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

const defaultTokenLife = time.Hour

// generationSetting holds a random text, which each of a workspace's tokens must carry. A later workspace
// of the same name has another, and so does this one after a revocation. A fork has its source's
// settings, so the workspace's name is part of the setting's.
func generationSetting(name string) string { return "server.tokens " + name }

// generation returns the workspace's, which it gets with its first token.
func (s *slot) generation() (string, error) {
	s.settings.Lock()
	defer s.settings.Unlock()
	generation, err := lowlevel.FS.Setting(s.workspace.FS(), generationSetting(s.name))
	if err != nil || generation != "" {
		return generation, err
	}
	generation = rand.Text()
	return generation, lowlevel.FS.SetSetting(s.workspace.FS(), generationSetting(s.name), generation)
}

// untilRevoked returns a context that ends at the next revocation.
func (s *slot) untilRevoked() context.Context {
	s.settings.Lock()
	defer s.settings.Unlock()
	return s.unrevoked
}

// revokeTokens also stops the requests that they have under way.
func (s *slot) revokeTokens() error {
	s.settings.Lock()
	defer s.settings.Unlock()
	if err := lowlevel.FS.SetSetting(s.workspace.FS(), generationSetting(s.name), ""); err != nil {
		return err
	}
	s.revoke(stopped(http.StatusUnauthorized, "its token has been revoked"))
	s.unrevoked, s.revoke = context.WithCancelCause(context.Background())
	return nil
}

// checkGeneration refuses a token that is not one of the open workspace's.
func (c *call) checkGeneration() error {
	if c.caller.isOperator() {
		return nil
	}
	current, err := lowlevel.FS.Setting(c.held.workspace.FS(), generationSetting(c.name()))
	if err != nil || current != "" && current == c.caller.Generation {
		return err
	}
	if c.held.holding != nil {
		// If this server has been deposed, the token may be newer than its copy.
		if err := c.held.holding.Commit(c.context()); err != nil {
			return err
		}
	}
	return errStaleToken
}

// mint fills in the workspace's part of a token, and signs it.
func (c *call) mint(content *claims) (string, error) {
	if _, err := c.open(); err != nil {
		return "", err
	}
	content.Subject = c.name()
	// What a token's holder is given ends with that token.
	content.Generation = c.caller.Generation
	if c.caller.isOperator() {
		generation, err := c.held.generation()
		if err != nil {
			return "", err
		}
		content.Generation = generation
	} else if c.caller.ExpiresAt.Before(content.ExpiresAt.Time) {
		content.ExpiresAt = c.caller.ExpiresAt
	}
	c.Header().Set("Cache-Control", "no-store")
	return c.server.tokens.sign(*content)
}

func (s *Server) mintToken(c *call) error {
	body := struct {
		Access    tokenAccess `json:"access"`
		ExpiresIn float64     `json:"expiresIn"`
	}{ExpiresIn: defaultTokenLife.Seconds()}
	err := decode(c, &body)
	if err != nil {
		return err
	}
	if body.Access != readAccess && body.Access != writeAccess {
		return refusal(http.StatusBadRequest, `the body needs an "access" of "read" or "write"`)
	}
	content := claims{Access: body.Access}
	content.ExpiresAt, err = expiryIn(body.ExpiresIn)
	if err != nil {
		return err
	}
	token, err := c.mint(&content)
	if err != nil {
		return err
	}
	return answer(c.response, http.StatusOK, struct {
		Token   string    `json:"token"`
		Expires time.Time `json:"expires"`
	}{token, content.ExpiresAt.UTC()})
}

func (s *Server) revokeTokens(c *call) error {
	if _, err := c.open(); err != nil {
		return err
	}
	if err := c.held.revokeTokens(); err != nil {
		return err
	}
	c.WriteHeader(http.StatusNoContent)
	return nil
}
