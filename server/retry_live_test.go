package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

// refusingOnce answers the first call of each path that has "bad" in it with 404, and all others with their paths.
func refusingOnce(t *testing.T) (url string, paths func() []string) {
	var mu sync.Mutex
	var called []string
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(r.URL.Path, "bad") && !slices.Contains(called, r.URL.Path) {
			w.WriteHeader(http.StatusNotFound)
		}
		called = append(called, r.URL.Path)
		_, _ = w.Write([]byte(r.URL.Path))
	}))
	t.Cleanup(service.Close)
	return service.URL, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Sorted(slices.Values(called))
	}
}

// needs waits until an execution has so many failed items in running loops, and held steps.
func (l linked) needs(id string, failedItems, held int) {
	l.t.Helper()
	require.Eventually(l.t, func() bool {
		e, err := l.Execution(l.t.Context(), id, 0)
		return err == nil && e.FailedItems == failedItems && e.Held == held
	}, patience, 10*time.Millisecond)
}

func (l linked) stepAt(id, flowID, step string) api.PathStep {
	l.t.Helper()
	path, err := l.Path(l.t.Context(), id, flowID)
	require.NoError(l.t, err)
	at := slices.IndexFunc(path.Steps, func(s api.PathStep) bool { return s.Step == step })
	require.GreaterOrEqual(l.t, at, 0)
	return path.Steps[at]
}

func eachItem(index int) string { return fmt.Sprintf("root(1)>for_each:each>iteration_%d(1)", index) }

// fetchEach is a loop that calls a path for each item, and asks a person at the item "ask".
func fetchEach(url, items, keys string) string {
	return fmt.Sprintf(`output: ${{ steps.each.output.results }}
steps:
  - {id: each, type: loop_over, items: %s, %s output: "${{ steps.a.output.body }}", steps: [
      {id: a, type: http, with: {url: "%s/${{ item }}"}},
      {id: ask, type: task, if: "item == 'ask'", with: {title: Go on, decisions: [approved]}}]}`, items, keys, url)
}

func giving(flowID, step, output string) api.Retry {
	return api.Retry{Given: []api.Given{{Flow: flowID, Step: step, Output: json.RawMessage(output)}}}
}

func correcting(flowID, step, input string) api.Retry {
	return api.Retry{Given: []api.Given{{Flow: flowID, Step: step, Input: json.RawMessage(input)}}}
}

func TestLiveRetry(t *testing.T) {
	t.Parallel()
	cases := map[string]func(*testing.T, linked){
		"of many at once, one runs the item, and the rest is retried together": testRetriesOfOneItem,
		"an inner item runs again in its running loop, or with its outer item": testNestedLiveRetries,
		"an item whose loop ends at that moment still runs":                    testARetryThatRaces,
		"a tolerated item runs again after the end":                            testLateRetries,
		"a tolerated item whose retry was cancelled can be retried":            testACancelledLateRetry,
		"the items that a step has failed run again together after the end":    testLateRetriesByStep,
		"a retry that its loop's end has made impossible is told of":           testARetryThatCannotRun,
		"a held step is retried, corrected, given an output or failed":         testHeldSteps,
	}
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		t.Parallel()
		linked{onLoopback(t, db)}.each(cases)
	})
}

func testRetriesOfOneItem(t *testing.T, l linked) {
	url, paths := refusingOnce(t)
	name := l.define(fetchEach(url, "[bad0, bad1, bad2, ask]", ""))
	alert := l.define("trigger: {type: event, event: execution.item_failed, when: trigger.key == '" + name + "'}\noutput: ${{ trigger.data.step }}\n" + oneStep)
	id := l.begin(name, "{}")
	l.needs(id, 3, 0)
	require.Eventually(t, func() bool { return len(all[api.Execution](l.admin(), "/executions?workflow="+alert)) > 0 }, patience, 10*time.Millisecond)
	assert.Equal(t, `"each"`, l.output(all[api.Execution](l.admin(), "/executions?workflow="+alert)[0].ID))
	assert.Equal(t, id, all[api.Execution](l.admin(), "/executions?needs=failed_items&workflow="+name)[0].ID)
	assert.Empty(t, all[api.Execution](l.admin(), "/executions?needs=held&workflow="+name))

	var racing sync.WaitGroup
	errs := make([]error, 4)
	for i := range errs {
		racing.Go(func() { _, errs[i] = l.Retry(t.Context(), id, api.Retry{Item: eachItem(0)}) })
	}
	racing.Wait()
	assert.Len(t, slices.DeleteFunc(errs, func(err error) bool { return err == nil }), 3)
	l.needs(id, 2, 0)
	l.call(http.MethodPost, "/executions/"+id+"/rebuild", "").refused(t, 409, "a retry is under way")
	l.call(http.MethodPost, "/executions/"+id+"/retry", `{"item": "`+eachItem(9)+`"}`).refused(t, 422, "did not fail")

	l.retry(id, giving(eachItem(1), "a", `{"body": "by hand"}`))
	plan := l.retry(id, api.Retry{})
	assert.Equal(t, [3]any{true, 1, 4}, [3]any{plan.Live, plan.Items, plan.Attempt})
	l.approve(id)
	assert.Equal(t, `["/bad0","by hand","/bad2","/ask"]`, l.output(id))
	assert.Equal(t, []string{"/ask", "/bad0", "/bad0", "/bad1", "/bad2", "/bad2"}, paths())
	assert.Equal(t, [2]int{1, 0}, [2]int{l.result(id).Attempt, l.result(id).FailedItems})
	assert.Equal(t, "Not run: admin gave its output", l.stepAt(id, eachItem(1), "a").Summary)
}

func testNestedLiveRetries(t *testing.T, l linked) {
	url, paths := refusingOnce(t)
	id := l.run(`output: ${{ steps.each.output.results }}
steps:
  - {id: each, type: loop_over, items: [[bad0, ask], [bad1, bad2]], as: row, output: "${{ steps.in.output.results }}", steps: [
      {id: in, type: loop_over, items: row, output: "${{ steps.a.output.body }}", steps: [
        {id: a, type: http, with: {url: "` + url + `/${{ item }}"}},
        {id: ask, type: task, if: "item == 'ask'", with: {title: Go on, decisions: [approved]}}]}]}`)
	inner := func(outer, index int) string {
		return fmt.Sprintf("%s>for_each:in>iteration_%d(1)", eachItem(outer), index)
	}
	l.openTask(id)
	require.Eventually(t, func() bool {
		plan, err := l.PreviewRetry(t.Context(), id, api.Retry{})
		return err == nil && plan.Items == 2 && len(plan.Stops) == 3
	}, patience, 10*time.Millisecond)

	l.retry(id, api.Retry{Item: inner(0, 0)})
	l.retry(id, api.Retry{Item: inner(1, 1)})
	require.Eventually(t, func() bool { s := l.stepAt(id, eachItem(1), "in"); return s.Attempt == 3 && s.Status == flow.Failed }, patience, 10*time.Millisecond)
	assert.Equal(t, []string{"/ask", "/bad0", "/bad0", "/bad1", "/bad2", "/bad2"}, paths())

	l.approve(id)
	l.fails(id, flow.CodeItemsFailed, "1 of 2")
	assert.Equal(t, 4, l.retry(id, api.Retry{}).Attempt)
	assert.Equal(t, `[["/bad0","/ask"],["/bad1","/bad2"]]`, l.output(id))
	assert.Equal(t, 1, l.result(id).Earlier[0].Attempt)
}

func testARetryThatRaces(t *testing.T, l linked) {
	for _, keys := range []string{"", "tolerate: 1,"} {
		url, paths := refusingOnce(t)
		id := l.run(fetchEach(url, "[bad, ask]", keys))
		l.needs(id, 1, 0)
		task := l.openTask(id)
		var racing sync.WaitGroup
		racing.Go(func() { _, _ = l.Complete(t.Context(), task.ID, api.Answer{Decision: "approved"}) })
		require.Eventually(t, func() bool {
			_, err := l.Retry(t.Context(), id, api.Retry{Item: eachItem(0)})
			return err == nil
		}, patience, 10*time.Millisecond)
		racing.Wait()
		require.Eventually(t, func() bool { return len(paths()) == 3 && l.result(id).Status == flow.Succeeded }, patience, 10*time.Millisecond)
	}
}

func testARetryThatCannotRun(t *testing.T, l linked) {
	id := l.run(`steps:
  - {id: both, type: split, fail_fast: true, branches: [
      {id: x, steps: [{id: each, type: loop_over, items: [soon, 1h], concurrency: 1, steps: [{id: nap, type: wait, with: {for: "${{ item }}"}}]}]},
      {id: y, steps: [` + askStep + `, {id: stop, type: fail}]}]}`)
	l.needs(id, 1, 0)
	l.retry(id, api.Retry{Item: "root(1)>parallel_gateway:both>x(1)>for_each:each>iteration_0(1)"}) // it waits for the loop's only place
	l.approve(id)
	require.Eventually(t, func() bool {
		e, err := l.Execution(t.Context(), id, 0)
		return err == nil && e.Warning != ""
	}, patience, 50*time.Millisecond)
	assert.Regexp(t, "retry by admin.* did not run.*retry the whole execution", l.result(id).Warning)
}

func testLateRetries(t *testing.T, l linked) {
	url, paths := refusingOnce(t)
	id := l.run(`vars: {n: first}
output: ${{ steps.each.output.failed }}
steps:
  - {id: each, type: loop_over, items: [bad0, bad1], tolerate: 2, steps: [
      {id: a, type: http, with: {url: "` + url + `/${{ item }}"}},
      {id: b, type: http, with: {url: "` + url + `/${{ vars.n }}/${{ index }}"}}]}
  - {id: change, type: set, with: {n: second}}
  - ` + askStep)
	l.openTask(id)
	plan := l.retry(id, api.Retry{Item: eachItem(0)})
	assert.True(t, plan.Live && plan.Stops[0].Late)
	l.approve(id)
	assert.Equal(t, "2", l.output(id))

	// The task may open before the log has the loop's end. The first retry was then planned twice, and took two numbers.
	next := plan.Attempt + 1
	assert.Equal(t, next, l.retry(id, api.Retry{Item: eachItem(1)}).Attempt)
	assert.Equal(t, "2", l.output(id))
	assert.Equal(t, []string{"/bad0", "/bad0", "/bad1", "/bad1", "/first/0", "/first/1"}, paths())
	assert.Equal(t, []string{"a.1", "b.1"}, l.finishedIn(id, next))
	assert.True(t, l.stepAt(id, eachItem(1), "a").Mend.Late && l.result(id).Earlier[0].Late)
	l.call(http.MethodPost, "/executions/"+id+"/retry", `{"item": "`+eachItem(1)+`"}`).refused(t, 422, "did not fail")
}

func testACancelledLateRetry(t *testing.T, l linked) {
	url, paths := refusingOnce(t)
	id := l.run(`output: ${{ steps.each.output.failed }}
steps:
  - {id: each, type: loop_over, items: [bad0], tolerate: 1, steps: [
      {id: a, type: http, with: {url: "` + url + `/${{ item }}"}},
      {id: ask, type: task, with: {title: Go on, decisions: [approved]}},
      {id: b, type: http, with: {url: "` + url + `/then/${{ item }}"}}]}`)
	l.output(id)
	l.retry(id, api.Retry{Item: eachItem(0)})
	l.openTask(id)
	l.call(http.MethodPost, "/executions/"+id+"/cancel", "").succeeded(t)
	assert.Equal(t, "1", l.output(id))

	assert.True(t, l.retry(id, api.Retry{Item: eachItem(0)}).Stops[0].Late)
	l.approve(id)
	assert.Equal(t, "1", l.output(id))
	assert.Equal(t, []string{"/bad0", "/bad0", "/then/bad0"}, paths())
}

func testLateRetriesByStep(t *testing.T, l linked) {
	url, paths := refusingOnce(t)
	name := l.define(`steps:
  - {id: each, type: loop_over, items: [bad0, good, bad2], tolerate: 2, steps: [
      {id: both, type: split, branches: [
        {id: x, steps: [{id: a, type: http, with: {url: "` + url + `/${{ item }}"}}]}, {id: y, steps: [{id: note, type: set, with: {n: 1}}]}]},
      {id: b, type: http, with: {url: "` + url + `/then/${{ index }}"}}]}`)
	id := l.begin(name, "{}")
	l.output(id)
	bulk := func(query, body string) api.BulkResult {
		return bodyOf[api.BulkResult](t, l.call(http.MethodPost, "/bulk/retry?workflow="+name+query, `{"given": [{"step": "a", "retry": true}]`+body+`}`))
	}
	assert.Empty(t, bulk("", "").Done, "what has succeeded is left alone unless the filter asks for it")
	assert.Equal(t, []string{id}, bulk("&status=succeeded", `, "preview": true`).Done)
	assert.Equal(t, []string{id}, bulk("&status=succeeded", "").Done)
	l.output(id)
	assert.Equal(t, []string{"/bad0", "/bad0", "/bad2", "/bad2", "/good", "/then/0", "/then/1", "/then/2"}, paths())
	assert.Contains(t, bulk("&status=succeeded", "").Refused[0].Reason, "has failed no item")

	entries := all[api.AuditEntry](l.admin(), "/audit?subject="+id)
	require.Len(t, entries, 1)
	assert.JSONEq(t, `["retry for a"]`, string(entries[0].Details["given"]))
}

func testHeldSteps(t *testing.T, l linked) {
	url, paths := refusingOnce(t)
	name := l.define(strings.Replace(fetchEach(url, "[bad0, bad1, bad2, bad3]", "tolerate: 1,"), "type: http,", "type: http, on_error: hold,", 1))
	alert := l.define("trigger: {type: event, event: execution.step_held, when: trigger.key == '" + name + "'}\noutput: ${{ trigger.data.step }}\n" + oneStep)
	id := l.begin(name, "{}")
	l.needs(id, 0, 4)
	require.Eventually(t, func() bool { return len(all[api.Execution](l.admin(), "/executions?workflow="+alert)) > 0 }, patience, 10*time.Millisecond)
	assert.Equal(t, `"a"`, l.output(all[api.Execution](l.admin(), "/executions?workflow="+alert)[0].ID))
	assert.Equal(t, flow.Waiting, l.executionOf(id).Status)
	held := l.stepAt(id, eachItem(0), "a")
	assert.Equal(t, [2]string{"Failed, and held for a person to mend", flow.CodeHTTPStatus}, [2]string{held.Summary, held.Error.Code})

	l.retry(id, correcting(eachItem(0), "a", `{"url": "`+url+`/right"}`))
	l.retry(id, api.Retry{Given: []api.Given{{Flow: eachItem(1), Step: "a", Fail: true}, {Flow: eachItem(2), Step: "a", Retry: true}}})
	l.needs(id, 1, 1)
	done := bodyOf[api.BulkResult](t, l.call(http.MethodPost, "/bulk/retry?needs=held&workflow="+name, `{"given": [{"step": "a", "output": {"body": "any"}}]}`))
	assert.Equal(t, []string{id}, done.Done)

	assert.Equal(t, `["/right","any","/bad2","any"]`, l.output(id))
	assert.Equal(t, []string{"/bad0", "/bad1", "/bad2", "/bad2", "/bad3", "/right"}, paths())
	corrected := l.stepAt(id, eachItem(0), "a")
	require.Len(t, corrected.Earlier, 1)
	assert.Equal(t, [2]any{flow.MendInput, flow.Failed}, [2]any{corrected.Mend.Action, corrected.Earlier[0].Status})
	assert.Contains(t, string(corrected.Input), "/right")
	assert.Contains(t, string(corrected.Earlier[0].Input), "/bad0")
}

func TestGivingToAFailedStep(t *testing.T) {
	t.Parallel()
	linked{onLoopback(t, storetest.SQLite(t))}.each(map[string]func(*testing.T, linked){
		"what does not fit is refused": func(t *testing.T, l linked) {
			id := l.run(`output: ${{ steps.ask.output.decision }}
steps:
  - {id: fine, type: set, with: {n: 1}}
  - {id: handled, type: http, on_error: continue, with: {url: "${{ 1 / 0 }}"}}
  - {id: ask, type: task, timeout: 1ms, with: {title: Go on, decisions: [approved]}}
  - {id: later, type: set, with: {n: 2}}`)
			l.fails(id, flow.CodeTimeout, "")
			for entry, words := range map[string]string{
				`"flow": "root(2)", "step": "ask", "output": {}`:                                  "did not happen",
				`"flow": "root", "step": "ask", "output": {}`:                                     "not a flowID",
				`"flow": "root(1)", "step": "none", "output": {}`:                                 "has no step",
				`"flow": "root(1)", "step": "fine", "output": {}`:                                 "did not fail",
				`"flow": "root(1)", "step": "later", "output": {}`:                                "was not reached",
				`"flow": "root(1)", "step": "handled", "output": {}`:                              "was handled",
				`"flow": "root(1)", "step": "ask"`:                                                "exactly one of",
				`"flow": "root(1)", "step": "ask", "output": {}, "input": {}`:                     "exactly one of",
				`"flow": "root(1)", "step": "ask", "fail": true`:                                  "only a held step",
				`"flow": "root(1)", "step": "ask", "output": null`:                                "give an object",
				`"flow": "root(1)", "step": "ask", "output": {}`:                                  "give one of approved",
				`"flow": "root(1)", "step": "ask", "output": {"decision": "maybe"}`:               "give one of approved",
				`"flow": "root(1)", "step": "ask", "output": {"decision": "approved", "what": 1}`: "never has",
				`"flow": "root(1)", "step": "ask", "input": {"titel": "x"}`:                       "has no key",
				`"flow": "root(1)", "step": "ask", "input": {"title": " "}`:                       "title is blank",
				`"step": "later", "output": {}`:                                                   "not where the execution failed",
			} {
				l.call(http.MethodPost, "/executions/"+id+"/retry", `{"given": [{`+entry+`}]}`).refused(t, 422, words)
			}
			approval := giving("root(1)", "ask", `{"decision": "approved"}`)
			approval.Preview = true
			assert.Equal(t, flow.MendOutput, l.retry(id, approval).Stops[0].Action)
			approval.Preview = false
			assert.Equal(t, 2, l.retry(id, approval).Attempt)
			assert.Equal(t, `"approved"`, l.output(id))
			entries := all[api.AuditEntry](l.admin(), "/audit?subject="+id)
			require.Len(t, entries, 1)
			assert.JSONEq(t, `["output for ask in root(1)"]`, string(entries[0].Details["given"]))
		},
		"among many failures, a step that has none is refused": func(t *testing.T, l linked) {
			id := l.run(`steps:
  - {id: each, type: loop_over, items: [` + strings.Repeat("0, ", 110) + `1], steps: [
      {id: fine, type: set, with: {n: 1}},
      {id: rare, type: set, with: {n: "${{ 1 / (1 - item) }}"}},
      {id: stop, type: fail}]}`)
			l.fails(id, flow.CodeItemsFailed, "")
			l.call(http.MethodPost, "/executions/"+id+"/retry", `{"given": [{"step": "fine", "retry": true}]}`).refused(t, 422, "not where the execution failed")
			assert.Equal(t, 2, l.retry(id, api.Retry{Given: []api.Given{{Step: "rare", Retry: true}}, Preview: true}).Attempt)
		},
		"a corrected input stays, and has a new key only after a refusal": func(t *testing.T, l linked) {
			url, keys := scripted(t, 400, 500, 200)
			id := l.run(fmt.Sprintf(`steps: [{id: a, type: http, with: {url: %q, method: POST, json: 1}}]`, url))
			l.fails(id, flow.CodeHTTPStatus, "400")
			l.retry(id, correcting("root(1)", "a", fmt.Sprintf(`{"url": %q, "method": "POST", "json": 2}`, url)))
			l.fails(id, flow.CodeHTTPStatus, "500")
			l.retry(id, api.Retry{})
			l.output(id)
			assert.Equal(t, []int{1, 2, 2}, keys())
			assert.Contains(t, string(l.lastStep(id).Input), `"json":2`)
		},
		"it reaches no further than whoever gives it": func(t *testing.T, l linked) {
			url, _ := scripted(t, 400)
			bodyOf[api.Connection](t, l.call("PUT", "/connections/books", fmt.Sprintf(`{"kind": "none", "url": %q}`, url)))
			secret := l.output(l.run(writesAFile))
			bob := l.member(api.Operator)
			for with, refused := range map[string][]string{
				`"connection": "books", "url": "/a"`: {`"connection": "other", "url": "/a"`, `"connection": "books", "url": "/b"`, `"connection": "books", "url": "/a", "query": {"all": 1}`, `"url": "` + url + `"`},
				`"url": "` + url + `/a"`:             {`"url": "http://localhost:1/a"`, `"url": "` + url + `/a", "save_as": "x"`, `"url": "` + url + `/a", "json": ` + secret},
			} {
				name := l.define(`steps: [{id: a, type: http, with: {"method": "POST", ` + with + `}}]`)
				l.admin().grant("/workflows/"+name, bob, api.LevelRun)
				id := bob.ran(name, "{}").ID
				correct := func(input string) answered {
					return bob.call("POST", "/executions/"+id+"/retry", `{"given": [{"flow": "root(1)", "step": "a", "input": {"method": "POST", `+input+`}}]}`)
				}
				for _, input := range refused {
					correct(input).refused(t, 403, " may ")
				}
				bob.call("POST", "/executions/"+id+"/retry", `{"given": [{"step": "a", "output": {"body": `+secret+`}}]}`).refused(t, 403, "no file")
				assert.Equal(t, http.StatusAccepted, correct(with+`, "json": 5`).status)
			}
		},
	})
}
