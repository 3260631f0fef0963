package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"
)

// TemporalWebPath is where Temporal Web is served.
const TemporalWebPath = "/temporal"

const signInPath = TemporalWebPath + "/sign-in"

// TemporalWebLink is the link that lets a browser into Temporal Web. Its key is derived from the token,
// and opens nothing else.
func TemporalWebLink(config Config) string {
	return config.link(signInPath + "?key=" + webCookie(config).Value)
}

func webCookie(config Config) *http.Cookie {
	return &http.Cookie{
		// Browsers share cookies between the ports of a host, so servers side by side need names of their own.
		Name:     "looptrail_temporal_" + derive(config.Token, "cookie name")[:8],
		Value:    derive(config.Token, "Temporal Web key"),
		Path:     TemporalWebPath,
		HttpOnly: true,
		Secure:   strings.HasPrefix(config.PublicURL, "https:"),
		// Strict would hold the cookie back from the redirect, if the link was followed from another site.
		SameSite: http.SameSiteLaxMode,
	}
}

func derive(token, purpose string) string {
	mac := hmac.New(sha256.New, []byte(token))
	_, _ = mac.Write([]byte(purpose)) // a hash takes any bytes
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func mountTemporalWeb(router *gin.Engine, config Config, token secret) {
	cookie := webCookie(config)
	key := newSecret(cookie.Value)
	serve := func(c *gin.Context) {
		held, _ := c.Cookie(cookie.Name) // "" if there is none
		switch signingIn := c.Request.URL.Path == signInPath; {
		case signingIn && key.matches(c.Query("key")):
			noStoring(c)
			http.SetCookie(c.Writer, cookie)
			c.Redirect(http.StatusSeeOther, TemporalWebPath+"/")
		case !signingIn && (key.matches(held) || token.matches(bearerOf(c))):
			config.TemporalWeb.ServeHTTP(c.Writer, c.Request)
		default:
			abort(c, refuse(http.StatusUnauthorized, "to see Temporal Web, open the link that the server printed when it started"))
		}
	}
	router.Any(TemporalWebPath, serve)
	router.Any(TemporalWebPath+"/*rest", serve)
}
