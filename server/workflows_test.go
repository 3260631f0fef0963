package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/client"
	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

func TestAWorkflowFromDraftToUnpublished(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		s, ctx := serve(t, db, nil, nil), t.Context()
		faulty := definition("steps:\n  - {id: a, type: sett}\n")
		saved, err := s.SaveDraft(ctx, "w", faulty)
		require.NoError(t, err)
		require.NotEmpty(t, saved.Faults)
		assert.Equal(t, "a", saved.Faults[0].Step)
		assert.Equal(t, 4, saved.Faults[0].Line)

		_, err = s.Publish(ctx, "w")
		var problem *api.Problem
		require.ErrorAs(t, err, &problem)
		assert.Equal(t, http.StatusUnprocessableEntity, problem.Status)
		assert.Equal(t, saved.Faults, problem.Errors)
		s.call("POST", "/workflows/w/executions", "").refused(t, http.StatusConflict, "not published")

		good := "title: First <one>\r\n" + oneStep
		s.publish(good)
		_, err = s.SaveDraft(ctx, "w", faulty)
		require.NoError(t, err)
		detail, err := s.Workflow(ctx, "w")
		require.NoError(t, err)
		assert.Equal(t, api.Workflow{Name: "w", Title: "First <one>", Version: 1, Published: true, SavedAt: detail.SavedAt}, detail.Workflow)
		assert.Equal(t, time.UTC, detail.SavedAt.Location())
		assert.Equal(t, string(faulty), detail.Draft)
		assert.Equal(t, saved.Faults, detail.Faults)

		version, err := s.Version(ctx, "w", 1)
		require.NoError(t, err)
		assert.Equal(t, string(definition(good)), version.Source)
		s.call("GET", "/workflows/w/versions/2", "").refused(t, http.StatusNotFound, `version 2 of the workflow "w"`)

		require.NoError(t, s.Unpublish(ctx, "w"))
		s.call("POST", "/workflows/w/executions", "").refused(t, http.StatusConflict, "not published")
	})
}

func TestWorkflowsAreListedInPages(t *testing.T) {
	s := storeOnly(t)
	assert.JSONEq(t, `{"items": [], "next": ""}`, s.call("GET", "/workflows", "").body)
	for _, name := range []string{"c", "a", "b"} {
		require.Equal(t, http.StatusOK, s.call("PUT", "/workflows/"+name, "").status)
	}
	var names []string
	pages := 0
	for workflow, err := range client.All(func(page api.Page) (api.List[api.Workflow], error) {
		pages++
		return s.Workflows(t.Context(), api.Page{Cursor: page.Cursor, Limit: 2})
	}) {
		require.NoError(t, err)
		names = append(names, workflow.Name)
	}
	assert.Equal(t, []string{"a", "b", "c"}, names)
	assert.Equal(t, 2, pages)
}

func TestADraftPastALimitChangesNothing(t *testing.T) {
	s := storeOnly(t)
	atLimit := string(definition(oneStep + "#"))
	atLimit += strings.Repeat("x", graph.MaxBytes-len(atLimit))
	require.Equal(t, http.StatusOK, s.call("PUT", "/workflows/w", atLimit).status)

	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for level := 1; level < 12; level++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d, ", level-1), 9))
	}
	s.call("PUT", "/workflows/w", bomb).refused(t, http.StatusUnprocessableEntity, "limit")
	s.call("PUT", "/workflows/w", atLimit+"x").refused(t, http.StatusRequestEntityTooLarge, "1 MiB")
	s.call("PUT", "/workflows/w", "steps:\n"+strings.Repeat("- id: a\n", 1001)).refused(t, http.StatusUnprocessableEntity, "1,000 steps")
	s.call("PUT", "/workflows/w", "title: caf\xe9").refused(t, http.StatusBadRequest, "UTF-8")
	for _, name := range []string{"Upper", "-w", "a@1", strings.Repeat("w", 65)} {
		s.call("PUT", "/workflows/"+name, oneStep).refused(t, http.StatusBadRequest, "at most 64")
	}

	detail, err := s.Workflow(t.Context(), "w")
	require.NoError(t, err)
	assert.True(t, detail.Draft == atLimit, "the draft has changed")
	all, err := s.Workflows(t.Context(), api.Page{})
	require.NoError(t, err)
	assert.Len(t, all.Items, 1)
}
