package server_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAppIsServedToAnyoneUnderAStrictPolicy(t *testing.T) {
	s := storeOnly(t)
	visit := func(method, target string) answered {
		request := s.request(method, target, "")
		request.Header.Del("Authorization")
		return s.do(request)
	}
	home := visit("GET", "/")
	require.Equal(t, http.StatusOK, home.status)
	assert.Equal(t, "text/html; charset=utf-8", home.header.Get("Content-Type"))
	assert.Equal(t, "no-cache", home.header.Get("Cache-Control"))
	assert.Contains(t, home.header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.NotContains(t, home.header.Get("Content-Security-Policy"), "unsafe")
	for _, page := range []string{"/executions/abc?flow=root(1)", "/inbox/", "/apiary"} {
		assert.Equal(t, home.body, visit("GET", page).body, page)
	}

	script := s.request("GET", regexp.MustCompile(`/assets/[^"]+\.js`).FindString(home.body), "")
	script.Header.Set("Accept-Encoding", "gzip")
	header := s.do(script).header
	assert.Equal(t, "gzip", header.Get("Content-Encoding"))
	assert.Contains(t, header.Get("Content-Type"), "javascript")
	assert.Contains(t, header.Get("Cache-Control"), "immutable")

	visit("GET", "/assets/gone.js").refused(t, http.StatusNotFound, "reload")
	s.do(s.request("GET", "/api/v2/workflows", "")).refused(t, http.StatusNotFound, "no route")
	s.do(s.request("POST", "/inbox", "")).refused(t, http.StatusNotFound, "no route")
}
