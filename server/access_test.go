package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/store/storetest"
	"github.com/looptrail/looptrail/server"
)

func TestOnlyTheTokenOpensTheAPI(t *testing.T) {
	s := storeOnly(t)
	for header, status := range map[string]int{
		"Bearer " + token:       http.StatusOK,
		"bearer  " + token:      http.StatusOK,
		"Bearer " + token + "x": http.StatusUnauthorized,
		"Bearer " + token[1:]:   http.StatusUnauthorized,
		"Basic " + token:        http.StatusUnauthorized,
		"Bearer":                http.StatusUnauthorized,
		token:                   http.StatusUnauthorized,
	} {
		request := s.request("GET", "/api/v1/workflows", "")
		request.Header.Set("Authorization", header)
		assert.Equal(t, status, s.do(request).status, header)
	}
}

func TestAnIncompleteConfigIsRefused(t *testing.T) {
	good := storeOnly(t).config
	for words, config := range map[string]server.Config{
		"engine":     {Token: good.Token, PublicURL: good.PublicURL},
		"token":      {Engine: good.Engine, PublicURL: good.PublicURL},
		"public URL": {Engine: good.Engine, Token: good.Token, PublicURL: "127.0.0.1:8080"},
	} {
		_, err := server.New(config)
		assert.ErrorContains(t, err, words)
	}
}

func TestTemporalWebNeedsItsCookieOrTheToken(t *testing.T) {
	s := serve(t, storetest.SQLite(t), nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Seen", r.URL.Path)
	}))
	visit := func(target string, cookies ...*http.Cookie) answered {
		request := s.request("GET", target, "")
		request.Header.Del("Authorization")
		for _, cookie := range cookies {
			request.AddCookie(cookie)
		}
		return s.do(request)
	}
	link := strings.TrimPrefix(server.TemporalWebLink(s.config), s.config.PublicURL)
	assert.NotContains(t, link, token)
	for _, target := range []string{"/temporal", "/temporal/", "/temporal/api/v1/settings", "/temporal/sign-in", link + "0"} {
		visit(target).refused(t, http.StatusUnauthorized, "link")
	}

	signedIn := visit(link)
	require.Equal(t, http.StatusSeeOther, signedIn.status)
	assert.Equal(t, "/temporal/", signedIn.header.Get("Location"))
	cookie, err := http.ParseSetCookie(signedIn.header.Get("Set-Cookie"))
	require.NoError(t, err)
	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.Equal(t, server.TemporalWebPath, cookie.Path)

	for _, target := range []string{"/temporal", "/temporal/", "/temporal/api/v1/settings"} {
		assert.Equal(t, target, visit(target, cookie).header.Get("Seen"))
		assert.Equal(t, target, s.do(s.request("GET", target, "")).header.Get("Seen"))
	}
	visit("/temporal/", &http.Cookie{Name: cookie.Name, Value: "0"}).refused(t, http.StatusUnauthorized, "link")
	visit("/api/v1/workflows", cookie).refused(t, http.StatusUnauthorized, "token")
	asToken := s.request("GET", "/api/v1/workflows", "")
	asToken.Header.Set("Authorization", "Bearer "+cookie.Value)
	s.do(asToken).refused(t, http.StatusUnauthorized, "token")

	other := s.config
	other.Token = "another"
	assert.NotEqual(t, server.TemporalWebLink(s.config), server.TemporalWebLink(other))
}
