package server

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// tokenAccess is what a workspace's token allows.
type tokenAccess string

const (
	readAccess  tokenAccess = "read"
	writeAccess tokenAccess = "write"
	// previewAccess opens one port, through the listener for browsers alone.
	previewAccess tokenAccess = "preview"
)

// claims are the content of a workspace's token, which is a JSON Web Token. Its subject is the name.
type claims struct {
	jwt.RegisteredClaims
	Access tokenAccess `json:"access"`
	// Generation must be the workspace's: see [slot.generation].
	Generation string `json:"generation"`
	Port       port   `json:"port,omitempty"`

	// No token can carry this.
	isOperator bool
}

// keyRounds slows a guess at the server's token, which whoever holds a signed one could test.
const keyRounds = 100_000

// tokens tells callers apart. It signs with a key that comes from the server's token alone, so every
// server of a fleet accepts what another has signed.
type tokens struct {
	operator string
	key      func() ([]byte, error)
	parser   *jwt.Parser
}

func newTokens(operator string) *tokens {
	return &tokens{
		operator: operator,
		key: sync.OnceValues(func() ([]byte, error) {
			return pbkdf2.Key(sha256.New, operator, []byte("computerfsd workspace tokens"), keyRounds, sha256.Size)
		}),
		parser: jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
			jwt.WithExpirationRequired(), jwt.WithStrictDecoding()),
	}
}

var (
	errNoToken = refusal(http.StatusUnauthorized,
		"send the operator's token, or a workspace's, as Authorization: Bearer TOKEN")
	errExpiredToken = refusal(http.StatusUnauthorized, "this token has expired")
	errStaleToken   = refusal(http.StatusUnauthorized, "this token has been revoked, or its workspace deleted")
)

func (t *tokens) sign(content claims) (string, error) {
	key, err := t.key()
	if err != nil {
		return "", err
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, content).SignedString(key)
}

func (t *tokens) read(token string) (claims, error) {
	var content claims
	_, err := t.parser.ParseWithClaims(token, &content, func(*jwt.Token) (any, error) { return t.key() })
	if errors.Is(err, jwt.ErrTokenExpired) {
		return claims{}, errExpiredToken
	}
	if err != nil {
		return claims{}, errNoToken
	}
	return content, nil
}

// identify reads the Authorization of a request to the API.
func (t *tokens) identify(authorization string) (caller, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return caller{}, errNoToken
	}
	given := sha256.Sum256([]byte(token))
	wanted := sha256.Sum256([]byte(t.operator))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 {
		return operator, nil
	}
	content, err := t.read(token)
	if err != nil {
		return caller{}, err
	}
	if content.Access == previewAccess {
		return caller{}, errNoToken
	}
	return caller{content}, nil
}

// forTunnel returns the token with which this server asks another for a caller's port. The owner
// checks its generation, as it would the caller's own.
func (t *tokens) forTunnel(from caller) (string, error) {
	if from.isOperator() {
		return t.operator, nil
	}
	content := from.claims
	content.Access = writeAccess
	return t.sign(content)
}

const maxTokenLife = 365 * 24 * time.Hour

// expiryIn rounds up, since a token has whole seconds.
func expiryIn(seconds float64) (*jwt.NumericDate, error) {
	if seconds < 1 || seconds > maxTokenLife.Seconds() {
		return nil, refusal(http.StatusBadRequest, "expiresIn must be a number of seconds, from 1 second to 1 year")
	}
	life := time.Duration(seconds * float64(time.Second))
	return jwt.NewNumericDate(time.Now().Add(life + time.Second - 1).UTC()), nil
}
