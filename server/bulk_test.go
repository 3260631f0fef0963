package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

var bulkRoles = map[string]string{
	"GET /api/v1/workflows/{name}/insight": "operator",
	"POST /api/v1/bulk/cancel":             "operator",
	"POST /api/v1/bulk/retry":              "operator",
}

func (v visitor) bulk(target, body string) api.BulkResult {
	v.s.t.Helper()
	return bodyOf[api.BulkResult](v.s.t, v.call("POST", "/bulk/"+target, body))
}

func TestABulkActionTakesWhatMatchesAndTellsOfEach(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		t.Parallel()
		l := linkedOn(t, db)
		admin, operator := l.admin(), l.member(api.Operator)
		const source = `steps: [{id: check, type: fail, if: trigger.bad}, {id: ask, type: wait, with: {for: 1d}}]`
		mine, seen, hidden := l.define(source), l.define(source), l.define(source)
		admin.grant("/workflows/"+mine, operator, api.LevelRun)
		admin.grant("/workflows/"+seen, operator, api.LevelView)
		failed, old := l.begin(mine, `{"bad": true}`), l.begin(mine, `{"bad": false}`)
		l.amend(mine, "title: Second\n"+source)
		newer, viewed, unseen := l.begin(mine, `{"bad": false}`), l.begin(seen, `{"bad": false}`), l.begin(hidden, `{"bad": false}`)
		l.result(failed)

		for _, empty := range []string{"cancel", "cancel?workflow=&limit=5", "cancel?q=+"} {
			operator.call("POST", "/bulk/"+empty, "{}").refused(t, http.StatusUnprocessableEntity, "no filter is given")
		}
		operator.call("POST", "/bulk/cancel?status=waiting&workflow=", "").refused(t, http.StatusUnprocessableEntity, "workflow is empty")
		operator.call("POST", "/bulk/cancel?workflw="+mine, "").refused(t, http.StatusBadRequest, `did you mean "workflow"`)
		operator.call("POST", "/bulk/cancel?workflow="+hidden, "").refused(t, http.StatusNotFound, "not shared with you")
		admin.call("POST", "/bulk/cancel?workflow=none", "").refused(t, http.StatusNotFound, "no workflow")
		assert.Empty(t, operator.bulk("cancel", `{"ids": [], "preview": true}`).Done)

		preview := operator.bulk("cancel", `{"all": true, "preview": true}`)
		assert.Equal(t, []string{newer, old}, preview.Done)
		require.Len(t, preview.Refused, 1)
		assert.Equal(t, api.BulkRefusal{
			ID: viewed, Workflow: seen, Status: http.StatusForbidden,
			Reason: fmt.Sprintf("this needs the level run on the workflow %q; ask its owner for that", seen),
		}, preview.Refused[0])

		first := operator.bulk("cancel?limit=1&workflow="+mine, `{"preview": true}`)
		second := operator.bulk("cancel?limit=1&workflow="+mine+"&cursor="+first.Next, `{"preview": true}`)
		assert.Equal(t, []string{newer, old, ""}, slices.Concat(first.Done, second.Done, []string{second.Next}))

		named := operator.bulk("cancel?version=1", fmt.Sprintf(`{"ids": [%q, %q, %q, %q, %[1]q]}`, old, newer, failed, unseen))
		assert.Equal(t, []string{old}, named.Done)
		require.Len(t, named.Refused, 1)
		assert.Equal(t, "the execution has already ended as failed", named.Refused[0].Reason)
		assert.Equal(t, operator.name, l.result(old).CancelledBy)
		for _, id := range []string{newer, viewed, unseen} {
			l.waiting(id)
		}
		assert.Equal(t,
			[]string{fmt.Sprintf(`%s executions.cancelled  {"done":[%q],"filter":{"version":"1"},"workflows":[%q]}`, operator.name, old, mine)},
			l.trail(api.AuditFilter{Action: "executions.cancelled"}))
		assert.Len(t, l.trail(api.AuditFilter{Subject: old}), 1)

		assert.Equal(t, []string{failed}, operator.bulk("retry?workflow="+mine, `{"preview": true}`).Done)
		assert.Equal(t, []string{old}, operator.bulk("retry?status=cancelled", `{"version": 2}`).Done)
		assert.Equal(t, 2, l.executionOf(old).Version)
	})
}
