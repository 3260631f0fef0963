package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

var secretsRoles = map[string]string{
	"GET /api/v1/secrets":                  "editor",
	"GET /api/v1/secrets/{name}":           "editor",
	"PUT /api/v1/secrets/{name}":           "editor",
	"DELETE /api/v1/secrets/{name}":        "editor",
	"GET /api/v1/secrets/{name}/uses":      "editor",
	"GET /api/v1/secrets/{name}/sharing":   "editor",
	"PATCH /api/v1/secrets/{name}/sharing": "editor",
}

// listener is a service that notes what it is sent. It redirects /307?to=URL and /302?to=URL, and has two pages at /pages.
type listener struct {
	url string

	mu       sync.Mutex
	requests []string
}

func listen(t *testing.T) *listener {
	l := &listener{}
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		l.mu.Lock()
		l.requests = append(l.requests, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.URL.RequestURI(), r.Header.Get("Authorization"), body)))
		l.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case r.URL.Path == "/307":
			http.Redirect(w, r, query.Get("to"), http.StatusTemporaryRedirect)
		case r.URL.Path == "/302":
			http.Redirect(w, r, query.Get("to"), http.StatusFound)
		case r.URL.Path == "/pages" && !query.Has("page"):
			w.Header().Set("Link", `</pages?page=2&`+r.URL.RawQuery+`>; rel="next"`)
		}
		_, _ = io.WriteString(w, `[{"id": 1}]`)
	}))
	t.Cleanup(service.Close)
	l.url = service.URL
	return l
}

func (l *listener) heard() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

func (s *testServer) setSecret(name, value string, hosts ...string) {
	s.t.Helper()
	_, err := s.SaveSecret(s.t.Context(), name, api.SecretInput{Value: value, Hosts: hosts})
	require.NoError(s.t, err)
}

func httpStep(with string) string { return "steps: [{id: a, type: http, with: {" + with + "}}]\n" }

func TestSecrets(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		linked{onLoopback(t, db)}.each(map[string]func(*testing.T, linked){
			"are filled in where the definition has them": testFillingInSecrets,
			"go only to their hosts":                      testTheHostsOfASecret,
			"leave no part of a sensitive value in sight": testASecretInASensitiveValue,
			"are owned and shared":                        testOwningASecret,
			"stand only in a call":                        testWhereASecretStands,
		})
	})
}

func testASecretInASensitiveValue(t *testing.T, l linked) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, strings.TrimPrefix(r.URL.Path, "/"))
	}))
	defer service.Close()
	l.setSecret("LIVE", "sk_live_AAAA1111", service.URL)
	name := l.define(`output: ["${{ steps.a.output.body }}", "${{ steps.b.error.message }}"]
steps:
- {id: pin, type: script, sensitive: true, with: {code: "return ['sk_live_AAAA1111-ZZZZ9999', 'sk_live_ZZZZ9999']"}}
- {id: a, type: http, with: {url: "` + service.URL + `/${{ steps.pin.output[0] }}", headers: {X-Key: "${{ secrets.LIVE }}"}}}
- {id: b, type: http, on_error: continue, with: {url: "` + service.URL + `/${{ steps.pin.output[1] }}?gone", headers: {X-Key: "${{ secrets.LIVE }}"}}}`)
	assert.JSONEq(t, `["[sensitive]", "the step failed with the status 404; the reason is not shown, since it could hold a sensitive value"]`,
		l.output(l.begin(name, `{}`)))
}

func testFillingInSecrets(t *testing.T, l linked) {
	service := listen(t)
	l.setSecret("KEY", `a/b "c"&d`, service.url)
	l.setSecret("HOOK", service.url+"/hook/T0123?token=x", service.url)
	name := l.define(`steps:
- id: a
  type: http
  with:
    url: ` + service.url + `/${{ secrets.KEY }}
    method: POST
    query: {key: "${{ secrets.KEY }}"}
    headers: {Authorization: "Bearer ${{ secrets.KEY }}"}
    json: {keys: ["${{ trigger.own }}${{ secrets.KEY }}"], note: "${{ trigger.note }}"}
- {id: b, type: http, with: {url: "${{ secrets.HOOK }}"}}
- {id: c, type: http, with: {url: ` + service.url + `/pages, query: {key: "${{ secrets.KEY }}"}, pages: {by: link}}}`)
	l.output(l.begin(name, `{"own": "", "note": "~secrets.KEY~"}`))
	assert.Equal(t, []string{
		`/a%2Fb%20%22c%22%26d?key=a%2Fb%20%22c%22%26d Bearer a/b "c"&d {"keys":["a/b \"c\"&d"],"note":"~secrets.KEY~"}`,
		"/hook/T0123?token=x", "/pages?key=a%2Fb%20%22c%22%26d", "/pages?page=2&key=a%2Fb+%22c%22%26d",
	}, service.heard())
	l.fails(l.begin(name, `{"own": "~secrets.KEY~", "note": ""}`), "secret", "the data in json.keys.0 holds the text ~secrets.KEY~")

	list := servePolledList(t, `[]`)
	l.setSecret("FEED", "feed-token", list.url)
	poll := l.define("trigger: {type: poll, items: output.body, key: trigger.item.id, step: {type: http, with: {url: '" + list.url +
		"', headers: {Authorization: '${{ secrets.FEED }}'}}}}\n" + oneStep)
	require.Nil(t, l.check(poll).Failure)
	list.mu.Lock()
	defer list.mu.Unlock()
	assert.Equal(t, "feed-token", list.bearer)
}

func testTheHostsOfASecret(t *testing.T, l linked) {
	own, other := listen(t), listen(t)
	l.setSecret("TOKEN", "the-token", own.url)
	const header, body = ", headers: {Authorization: '${{ secrets.TOKEN }}'}", ", method: POST, json: '${{ secrets.TOKEN }}'"
	via := func(status, to string) string {
		return "url: '" + own.url + "/" + status + "?to=" + url.QueryEscape(to)
	}
	for _, with := range []string{
		"url: " + other.url + header, via("307", other.url) + "'" + body, via("302", other.url+"/?k=") + "${{ secrets.TOKEN }}'",
	} {
		l.fails(l.run(httpStep(with)), "secret", "the secret TOKEN may be sent only to "+own.url)
	}
	l.fails(l.run(httpStep("url: "+own.url+", headers: {Host: other.example, A: '${{ secrets.TOKEN }}'}")), "secret", "headers sets Host")
	assert.Empty(t, other.heard())

	l.output(l.run(httpStep(via("302", other.url+"/download") + "'" + header)))
	assert.Equal(t, []string{"/download"}, other.heard(), "a redirect that takes nothing along is followed")
	l.output(l.run(httpStep(via("307", "/moved?k=") + "${{ secrets.TOKEN }}'" + header)))
	assert.Contains(t, own.heard(), "/moved?k=the-token the-token")
}

func testOwningASecret(t *testing.T, l linked) {
	service, ann, bo := listen(t), l.member(api.Editor), l.member(api.Editor)
	given, steps := `{"value": "anns-token", "hosts": ["`+service.url+`"]}`, httpStep("url: '"+service.url+"/${{ secrets.ANNS }}'")
	assert.Equal(t, ann.name, bodyOf[api.Secret](t, ann.call(http.MethodPut, "/secrets/ANNS", given)).Owner)
	ann.with("If-None-Match", "*").call(http.MethodPut, "/secrets/ANNS", given).refused(t, http.StatusConflict, "already")
	ann.call(http.MethodPut, "/secrets/ANNS", `{"hosts": ["other.example"]}`).refused(t, http.StatusUnprocessableEntity, "enter its value again")
	ann.call(http.MethodPut, "/secrets/NEW", `{"value": "a-token"}`).refused(t, http.StatusUnprocessableEntity, "give 1 to 20 hosts")

	assert.Empty(t, all[api.Secret](bo.visitor, "/secrets"))
	bo.call(http.MethodGet, "/secrets/ANNS", "").refused(t, http.StatusNotFound, "not shared with you")
	bo.call(http.MethodPut, "/secrets/ANNS", given).refused(t, http.StatusConflict, "is taken")
	bo.call(http.MethodPost, "/workflows/"+bo.draft(steps)+"/publish", "").refused(t, http.StatusUnprocessableEntity, "no secret ANNS that you may use")

	ann.grant("/secrets/ANNS", bo, api.LevelUse)
	name := bo.define(steps)
	l.output(bo.begin(name, "{}"))
	assert.Equal(t, []string{"/anns-token"}, service.heard())
	bo.call(http.MethodPut, "/secrets/ANNS", given).refused(t, http.StatusForbidden, "only the owner")
	bo.call(http.MethodDelete, "/secrets/ANNS", "").refused(t, http.StatusForbidden, "only the owner")
	assert.Equal(t, 1, bodyOf[api.Uses](t, ann.call(http.MethodGet, "/secrets/ANNS/uses", "")).Hidden)

	ann.grant("/secrets/ANNS", bo, api.LevelNone)
	l.fails(bo.begin(name, "{}"), "secret", "no secret ANNS that "+bo.name)
	ann.call(http.MethodDelete, "/secrets/ANNS", "").succeeded(t)
	bo.call(http.MethodPut, "/secrets/ANNS", given).refused(t, http.StatusConflict, "other people's workflows")
	l.fails(l.run(steps), "secret", "there is no secret ANNS; add it")

	trail := strings.Join(l.trail(api.AuditFilter{Subject: "ANNS"}), "\n")
	for _, entry := range []string{`secret.changed ANNS {"hosts":["` + service.url + `"],"value":"(given)"}`, "secret.shared ANNS", "secret.deleted ANNS"} {
		assert.Contains(t, trail, entry)
	}
}

func testWhereASecretStands(t *testing.T, l linked) {
	for steps, fault := range map[string]string{
		"steps: [{id: a, type: set, with: {x: '${{ secrets.A }}'}}]":                     "a secret can stand only in",
		httpStep("url: https://a.example, save_as: '${{ secrets.A }}'"):                  "a secret can stand only in",
		httpStep("url: https://a.example, headers: {A: '${{ toBase64(secrets.A) }}'}"):   "give it a ${{ }} of its own",
		httpStep("url: https://a.example, headers: {A: '${{ secrets[trigger.name] }}'}"): "give it a ${{ }} of its own",
	} {
		saved, err := l.SaveDraft(t.Context(), "w", definition(steps))
		require.NoError(t, err)
		require.Len(t, saved.Faults, 1, steps)
		assert.Contains(t, saved.Faults[0].Message, fault)
	}
	assert.JSONEq(t, `[1]`, l.output(l.run(`output: ${{ steps.each.output.results }}
steps: [{id: each, type: loop_over, items: [{n: 1}], as: secrets, output: "${{ secrets.n }}", steps: [{id: a, type: set}]}]`)))
}
