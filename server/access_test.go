package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/looptrail/looptrail/server"
)

func TestTheServersTokenMustBeExact(t *testing.T) {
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
		"engine":     {People: good.People, Token: good.Token, PublicURL: good.PublicURL},
		"people":     {Engine: good.Engine, Token: good.Token, PublicURL: good.PublicURL},
		"token":      {Engine: good.Engine, People: good.People, PublicURL: good.PublicURL},
		"public URL": {Engine: good.Engine, People: good.People, Token: good.Token, PublicURL: "127.0.0.1:8080"},
	} {
		_, err := server.New(config)
		assert.ErrorContains(t, err, words)
	}
}
