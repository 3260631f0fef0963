package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/looptrail/looptrail/internal/api"
)

// callerOf is who makes the call that ctx belongs to.
func callerOf(context.Context) api.Caller {
	return api.Caller{Name: "admin", Role: api.Admin, Groups: []string{}}
}

// isPublic reports whether a path is served without a token.
func isPublic(path string) bool { return path == "/readyz" }

// secret is held as a digest, so that the time of a comparison tells nothing, not even its length.
type secret [sha256.Size]byte

func newSecret(text string) secret { return sha256.Sum256([]byte(text)) }

func (s secret) matches(text string) bool {
	given := newSecret(text)
	return subtle.ConstantTimeCompare(s[:], given[:]) == 1
}

// bearerOf returns a request's bearer token, or "".
func bearerOf(c *gin.Context) string {
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimLeft(token, " ")
}

func requireToken(token secret) gin.HandlerFunc {
	return func(c *gin.Context) {
		switch given := bearerOf(c); {
		case isPublic(c.Request.URL.Path) || token.matches(given):
		case given == "":
			abort(c, refuse(http.StatusUnauthorized, "this call needs a token; send the header Authorization: Bearer <token>"))
		default:
			abort(c, refuse(http.StatusUnauthorized, "the token is not this server's"))
		}
	}
}
