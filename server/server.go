// Package server serves the HTTP API: its routes, its token, its errors and its OpenAPI document.
// It must not know how executions run, or how anything is stored.
package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/looptrail/looptrail/internal/metrics"
	"github.com/looptrail/looptrail/web"
	"github.com/looptrail/looptrail/workflows"
)

// Config sets up a server.
type Config struct {
	Engine *workflows.Engine
	// Token is the administrator's bearer token.
	Token string
	// PublicURL is where people reach the server, such as http://127.0.0.1:8080.
	PublicURL string
	// TemporalWeb, unless nil, gets the requests for TemporalWebPath and below, with that prefix in place.
	TemporalWeb http.Handler
	// Namespace is Temporal's, for links into Temporal Web.
	Namespace string
}

func (c Config) link(path string) string { return strings.TrimRight(c.PublicURL, "/") + path }

func (c Config) check() error {
	public, err := url.Parse(c.PublicURL)
	switch {
	case c.Engine == nil:
		return errors.New("the server needs an engine")
	case c.Token == "":
		return errors.New("the server needs a token")
	case err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https":
		return fmt.Errorf("%q is not a public URL; write it as http://127.0.0.1:8080", c.PublicURL)
	}
	return nil
}

// service holds what the handlers need.
type service struct {
	config Config
	engine *workflows.Engine
}

// configureLibraries sets what Gin and huma keep in package variables.
var configureLibraries = sync.OnceFunc(func() {
	gin.SetMode(gin.ReleaseMode)
	huma.NewError = parameterProblem
	huma.DefaultArrayNullable = false
})

// New returns the handler of every route. A call that waits ends with its request's context, so cancel the
// http.Server's BaseContext to shut down promptly.
func New(config Config) (http.Handler, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	configureLibraries()
	s := &service{config: config, engine: config.Engine}
	token := newSecret(config.Token)

	router := gin.New()
	router.RedirectTrailingSlash = false
	router.HandleMethodNotAllowed = true
	router.Use(noSniffing, lingering, recovering)
	// A route gets the middleware that is in use when it is added.
	if config.TemporalWeb != nil {
		mountTemporalWeb(router, config, token)
	}
	router.Use(serveApp(web.Files()), noStoring, requireToken(token), requireCleanURL)
	router.NoRoute(noRoute)
	router.NoMethod(noMethod)
	router.GET("/metrics", gin.WrapH(metrics.Handler(config.Engine.History.Backlog)))

	routes := humagin.New(router, humaConfig(config))
	s.addWorkflows(routes)
	s.addExecutions(routes)
	s.addHistory(routes)
	s.addMending(routes)
	s.addTasks(routes)
	if err := s.addAbout(routes); err != nil {
		return nil, err
	}
	return router, nil
}
