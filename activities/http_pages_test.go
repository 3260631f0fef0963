package activities

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/domain/connections"
	"github.com/looptrail/looptrail/internal/lang/outcome"
	"github.com/looptrail/looptrail/internal/testkit/servicetest"
)

func numbers(from, before int) []any {
	list := []any{}
	for n := from; n < before; n++ {
		list = append(list, n)
	}
	return list
}

func answerJSON(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body)
}

// listing serves the numbers 0 to 6, three to a page, in every way of paging. It requires size=3 of every request.
func listing(w http.ResponseWriter, r *http.Request) {
	var body struct{ After, Size int }
	_ = json.NewDecoder(r.Body).Decode(&body)
	query := r.URL.Query()
	number := func(name string) int { n, _ := strconv.Atoi(query.Get(name)); return n }
	if number("size")+body.Size != 3 || len(query["page"]) > 1 {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	from := body.After + number("cursor") + number("offset") + 3*max(number("page")-1, 0)
	reply := object{"data": numbers(from, min(from+3, 7)), "cursor": "", "key": r.Header.Get("Idempotency-Key")}
	w.Header().Add("Link", `<?offset=0>; title="a, rel=next"; rel=first`)
	if from+3 < 7 {
		next := fmt.Sprintf("?offset=%d&size=3&fields=a,b", from+3)
		w.Header().Add("Link", "<"+next+`>; odd; REL="last next"`)
		reply["cursor"], reply["url"] = from+3, "http://"+r.Host+r.URL.Path+next
	}
	answerJSON(w, reply)
}

func pagesOf(more object) object {
	pages := object{"items": "output.body.data"}
	maps.Copy(pages, more)
	return pages
}

func TestPagesAreFollowedToTheirEnd(t *testing.T) {
	server := serve(t, listing)
	for _, c := range []struct {
		query string
		pages object
		want  []any
		read  int
	}{
		{"", object{"by": "link", "max": 3}, numbers(0, 7), 3},
		{"", object{"by": "link", "next": "output.body.url"}, numbers(0, 7), 3},
		{"", object{"by": "cursor", "next": "output.body.cursor"}, numbers(0, 7), 3},
		{"", object{"by": "page", "max": 3}, numbers(0, 7), 4},
		{"?page=2", object{"by": "page"}, numbers(3, 7), 3},
		{"?offset=2", object{"by": "offset"}, numbers(2, 7), 3},
		{"", object{"by": "offset", "take": 4, "max": 2}, numbers(0, 4), 2},
		{"", object{"by": "page", "items": "filter(output.body.data, # > 4)"}, numbers(5, 7), 4},
		{"", object{"by": "page", "items": "any(output.body.data, # > 4) ? filter(output.body.data, # > 4) : []"}, numbers(5, 7), 4},
		{"", object{"by": "page", "items": "output.body.data[0] > 0 ? [] : output.body.data"}, numbers(0, 3), 2},
		{"", object{"by": "offset", "items": "concat(filter(output.body.data, # == 5), filter(output.body.data, # > 5))"}, numbers(5, 7), 4},
		{"", object{"by": "offset", "items": "filter(output.body.data, # % 2 == 0)"}, []any{0, 2, 4, 6}, 4},
		{"", object{"by": "offset", "items": "flatten(map(output.body.data, # < 6 ? [#] : [6, 7, 8]))"}, numbers(0, 9), 4},
		{"?page=1", object{"by": "page", "items": "map(output.body.data, 0)"}, []any{0, 0, 0, 0, 0, 0, 0}, 4},
		{"?page=9", object{"by": "page"}, []any{}, 1},
	} {
		result := run(t, reaching(server), "http", object{"url": server.URL + "/list" + c.query, "query": object{"size": 3}, "pages": pagesOf(c.pages)})
		require.Nil(t, result.Error, c)
		assert.Equal(t, c.want, valueAt[any](result.Output, "items"), c)
		assert.Equal(t, c.read, valueAt[int](result.Output, "pages"), c)
	}

	result := run(t, reaching(server), "http", object{"url": server.URL, "method": "POST", "json": object{"size": 3},
		"pages": pagesOf(object{"by": "cursor", "next": "output.body.cursor", "parameter": "after", "in": "body"})})
	require.Nil(t, result.Error)
	assert.Equal(t, numbers(0, 7), valueAt[any](result.Output, "items"))
	assert.Equal(t, "the-key-3", valueAt[string](result.Output, "body", "key"), "each page is a request of its own")
}

func TestAListIsWholeOrTheStepFails(t *testing.T) {
	server := serve(t, listing)
	for _, c := range []struct {
		pages      object
		code, want string
	}{
		{object{"by": "link", "max": 2}, flow.CodeLimit, "more than 2 pages"},
		{object{"by": "page", "max": 2}, flow.CodeLimit, "more than 2 pages"},
		{object{"by": "page", "parameter": "p"}, codePages, `page 2: it repeats an earlier page, so the service does not seem to page by "p"`},
		{object{"by": "cursor", "next": "'same'"}, codePages, "repeats an earlier page"},
		{object{"by": "link", "items": "output.body.dat"}, codePages, "output.body.dat, yields null"},
		{object{"by": "cursor", "next": "true"}, codePages, "pages.next yields the boolean true"},
		{object{"by": "cursor", "next": "4", "parameter": "size"}, flow.CodeHTTPStatus, "page 2: GET"},
		{object{"by": "cursor"}, flow.CodeExpression, "needs next"},
		{object{"by": "link", "items": "body.data"}, flow.CodeExpression, "it can read only output"},
	} {
		result := run(t, reaching(server), "http", object{"url": server.URL + "?size=3", "pages": pagesOf(c.pages)})
		assertFails(t, result, c.code, outcome.Never, c.want)
		assert.Nil(t, valueAt[any](result.Output, "items"), c)
	}
}

func TestAListDoesNotEndAtAMisnamedCursor(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answerJSON(w, object{"data": []any{1}, "meta": object{"next_cursor": r.FormValue("more"), "nextSyncToken": "s"}})
	})
	for _, pages := range []object{{"by": "cursor", "next": "output.body.meta.nextCursor"}, {"by": "link"}} {
		result := run(t, reaching(server), "http", object{"url": server.URL + "?more=2", "pages": pagesOf(pages)})
		assertFails(t, result, codePages, outcome.Never, `output.body.meta has "next_cursor"`)
		result = run(t, reaching(server), "http", object{"url": server.URL, "pages": pagesOf(pages)})
		assert.Equal(t, []any{1}, valueAt[any](result.Output, "items"), "a list of one page")
	}
}

func TestPagesMayNotOutgrowAnOutput(t *testing.T) {
	filler := strings.Repeat("x", outcome.MaxOutput/4)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { answerJSON(w, []any{r.URL.RawQuery, filler}) })
	result := run(t, reaching(server), "http", object{"url": server.URL, "pages": object{"by": "page"}})
	assertFails(t, result, flow.CodeLimit, outcome.Never, "page 4: the items are over 32 MiB")
}

func TestALinkIsRelativeToWhereARedirectLed(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v2/list" {
			http.Redirect(w, r, "/v2/list?size=3", http.StatusFound)
			return
		}
		listing(w, r)
	})
	result := run(t, connected(t, keyed("bearer", server.URL, "")), "http", object{"connection": "c", "url": "/v1/list", "pages": pagesOf(object{"by": "link"})})
	require.Nil(t, result.Error)
	assert.Equal(t, numbers(0, 7), result.Output.(object)["items"])
}

func TestCredentialsFollowNoLinkToAnotherHost(t *testing.T) {
	other, reached := recorder(t)
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", "<"+other.URL+">; rel=next")
		answerJSON(w, []any{1})
	})
	for _, with := range []object{{"connection": "c", "url": "/"}, {"url": server.URL, "headers": object{"X-Key": "mine"}}} {
		with["pages"] = object{"by": "link"}
		assertFails(t, run(t, connected(t, keyed("bearer", server.URL, "")), "http", with), codePages, outcome.Never, "the next page is at "+other.URL)
	}
	assert.Empty(t, reached)
}

func TestALaterPageWaitsForItsConnectionAndIsTriedAgainByItself(t *testing.T) {
	var calls atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, []string{servicetest.Secret}, r.URL.Query()["key"])
		switch calls.Add(1) {
		case 1:
			w.Header().Set("Link", "<?n=2&"+r.URL.RawQuery+">; rel=next")
			answerJSON(w, []any{1})
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			answerJSON(w, []any{r.URL.Query().Get("n")})
		}
	})
	c := connections.Input{Settings: connections.Settings{Kind: "query", URL: server.URL, Parameter: "key", Rate: "1/s"}, Secret: servicetest.Secret}
	result := run(t, connected(t, c), "http", object{"connection": "c", "url": "/", "pages": object{"by": "link"}})
	require.Nil(t, result.Error)
	assert.Equal(t, []any{1, "2"}, valueAt[any](result.Output, "items"))
	assert.EqualValues(t, 3, calls.Load())
}
