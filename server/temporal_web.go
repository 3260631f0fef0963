package server

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/looptrail/looptrail/internal/api"
)

// TemporalWebPath is where Temporal Web is served.
const TemporalWebPath = "/temporal"

// temporalWebNeeds is the role that reads every execution, since Temporal Web knows nothing of sharing.
const temporalWebNeeds = api.Admin

// mountTemporalWeb does without the header against forgery, which Temporal Web does not send. It changes nothing.
func (g *gate) mountTemporalWeb(router *gin.Engine, web http.Handler) {
	serve := func(c *gin.Context) {
		_, refusal := g.authorize(c, temporalWebNeeds)
		if refusal == nil {
			refusal = g.checkOrigin(c.Request)
		}
		if refusal == nil {
			c.Request.Header.Del("Cookie")
			c.Request.Header.Del("Authorization")
			web.ServeHTTP(c.Writer, c.Request)
			return
		}
		noStoring(c)
		if refusal.Status == http.StatusUnauthorized && strings.Contains(c.GetHeader("Accept"), "text/html") {
			c.Redirect(http.StatusSeeOther, "/sign-in?next="+url.QueryEscape(c.Request.URL.RequestURI()))
			return
		}
		abort(c, refusal)
	}
	for _, path := range []string{TemporalWebPath, TemporalWebPath + "/*rest"} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			g.declare(method, path, temporalWebNeeds)
			router.Handle(method, path, serve)
		}
	}
}
