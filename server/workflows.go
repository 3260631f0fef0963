package server

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/field"
	"github.com/looptrail/looptrail/internal/graph"
	"github.com/looptrail/looptrail/internal/library"
)

var notFound = []int{http.StatusNotFound}

func (s *service) addWorkflows(routes huma.API) {
	add(routes, route{
		id: "listWorkflows", needs: api.Operator, method: http.MethodGet, path: "/workflows", summary: "List the workflows by name, with their recent results",
	}, s.listWorkflows)
	add(routes, route{
		id: "getWorkflow", needs: api.Operator, method: http.MethodGet, path: "/workflows/{name}", refusals: notFound,
		summary: "Get how a workflow stands, its draft, and that draft's faults",
	}, s.getWorkflow)
	add(routes, route{
		id: "saveDraft", needs: api.Editor, method: http.MethodPut, path: "/workflows/{name}", summary: "Save the draft, even a faulty one",
		body: &huma.RequestBody{Required: true, Description: "A definition of at most 1 MiB.", Content: map[string]*huma.MediaType{
			"application/yaml": {Schema: &huma.Schema{Type: huma.TypeString}},
			jsonType:           {Schema: &huma.Schema{Type: huma.TypeObject}},
		}},
	}, s.saveDraft)
	add(routes, route{
		id: "publish", needs: api.Editor, method: http.MethodPost, path: "/workflows/{name}/publish", summary: "Make the draft the next version",
		refusals: []int{http.StatusNotFound, http.StatusUnprocessableEntity},
	}, s.publish)
	add(routes, route{
		id: "unpublish", needs: api.Editor, method: http.MethodPost, path: "/workflows/{name}/unpublish", refusals: notFound,
		summary: "Keep a workflow from being started; its executions go on",
	}, s.unpublish)
	add(routes, route{
		id: "listVersions", needs: api.Operator, method: http.MethodGet, path: "/workflows/{name}/versions", refusals: notFound,
		summary: "List a workflow's versions, newest first",
	}, s.listVersions)
	add(routes, route{
		id: "getVersion", needs: api.Operator, method: http.MethodGet, path: "/workflows/{name}/versions/{version}", refusals: notFound,
		summary: "Get a version's source",
	}, s.getVersion)
	add(routes, route{
		id: "getTrigger", needs: api.Operator, method: http.MethodGet, path: "/workflows/{name}/trigger", refusals: []int{http.StatusNotFound, http.StatusConflict},
		summary: "Get what starts a workflow's newest version",
	}, s.getTrigger)
	s.addHooks(routes)
}

type workflowInput struct {
	Name string `path:"name" maxLength:"64"`
}

func workflowOf(w *library.Workflow) api.Workflow {
	return api.Workflow{Name: w.ID, Title: w.Title, Version: w.Latest, Published: w.Published, Trigger: w.Trigger, SavedAt: w.SavedAt}
}

// recentExecutions is how many of each workflow's the list gives.
const recentExecutions = 10

func (s *service) listWorkflows(ctx context.Context, page *api.Page) (api.List[api.ListedWorkflow], error) {
	found, next, err := s.engine.Library.Workflows(ctx, page.Cursor, page.Limit)
	list := api.List[api.ListedWorkflow]{Items: make([]api.ListedWorkflow, len(found)), Next: next}
	for i, w := range found {
		recent, _, err := s.engine.History.Executions(ctx, history.Filter{Workflow: w.ID, Limit: recentExecutions})
		if err != nil {
			return list, err
		}
		list.Items[i] = api.ListedWorkflow{Workflow: workflowOf(w), Recent: mapped(recent, func(e *history.Execution) api.RecentExecution {
			return api.RecentExecution{ID: e.ID, Title: e.Title, Status: e.Status, StartedAt: e.StartedAt}
		})}
	}
	return list, err
}

func (s *service) standing(ctx context.Context, name string) (api.Workflow, error) {
	found, err := s.engine.Library.Workflow(ctx, name)
	if err != nil {
		return api.Workflow{}, about("workflow", name, err)
	}
	return workflowOf(found), nil
}

func (s *service) checked(ctx context.Context, name string, draft []byte) (api.CheckedWorkflow, error) {
	standing, err := s.standing(ctx, name)
	if err != nil {
		return api.CheckedWorkflow{}, err
	}
	_, faults := s.engine.Library.Check(name, draft)
	return api.CheckedWorkflow{Workflow: standing, Faults: orEmpty(faults)}, nil
}

func (s *service) getWorkflow(ctx context.Context, in *workflowInput) (api.WorkflowDetail, error) {
	draft, err := s.engine.Library.Draft(ctx, in.Name)
	if err != nil {
		return api.WorkflowDetail{}, about("workflow", in.Name, err)
	}
	checked, err := s.checked(ctx, in.Name, draft.Text)
	detail := api.WorkflowDetail{CheckedWorkflow: checked, Draft: string(draft.Text), Changed: true, Fields: []field.Field{}}
	if err != nil || checked.Version == 0 {
		return detail, err
	}
	source, err := s.engine.Library.Source(ctx, in.Name, checked.Version)
	if err != nil {
		return detail, err
	}
	newest, err := s.engine.Library.Version(ctx, in.Name, checked.Version)
	if err != nil {
		return detail, err
	}
	detail.Changed, detail.Description, detail.Fields = !bytes.Equal(draft.Text, source.Text), newest.Description, orEmpty(newest.Trigger.Fields)
	return detail, nil
}

type draftInput struct {
	Name   string `path:"name" doc:"Lower-case letters, digits, _ and -, starting with a letter or digit; at most 64."`
	Upload upload
}

func (s *service) saveDraft(ctx context.Context, in *draftInput) (none api.CheckedWorkflow, _ error) {
	if !graph.ValidName(in.Name) {
		return none, refuse(http.StatusBadRequest,
			"%.80q cannot name a workflow; use at most 64 lower-case letters, digits, _ and -, starting with a letter or digit", in.Name)
	}
	text, err := in.Upload.text("definition", graph.MaxBytes)
	if err != nil {
		return none, err
	}
	if err := graph.CheckLimits(text); err != nil {
		return none, refuse(http.StatusUnprocessableEntity, "the definition was not saved: %v", err)
	}
	if err := s.engine.Library.SaveDraft(ctx, in.Name, text); err != nil {
		return none, err
	}
	return s.checked(ctx, in.Name, text)
}

func (s *service) publish(ctx context.Context, in *workflowInput) (api.Published, error) {
	version, err := s.engine.Publish(ctx, in.Name)
	return api.Published{Name: in.Name, Version: version}, about("workflow", in.Name, err)
}

func (s *service) unpublish(ctx context.Context, in *workflowInput) (api.Workflow, error) {
	if err := s.engine.Unpublish(ctx, in.Name); err != nil {
		return api.Workflow{}, about("workflow", in.Name, err)
	}
	return s.standing(ctx, in.Name)
}

type versionsInput struct {
	Name string `path:"name" maxLength:"64"`
	api.Page
}

func (s *service) listVersions(ctx context.Context, in *versionsInput) (api.List[api.ListedVersion], error) {
	found, next, err := s.engine.Library.Releases(ctx, in.Name, in.Cursor, in.Limit)
	items := mapped(found, func(r library.Release) api.ListedVersion {
		return api.ListedVersion{Name: in.Name, Version: r.Version, PublishedAt: r.At}
	})
	return api.List[api.ListedVersion]{Items: items, Next: next}, about("workflow", in.Name, err)
}

type versionInput struct {
	Name    string `path:"name" maxLength:"64"`
	Version int    `path:"version" minimum:"1"`
}

func (s *service) getVersion(ctx context.Context, in *versionInput) (api.Version, error) {
	source, err := s.engine.Library.Source(ctx, in.Name, in.Version)
	if err != nil {
		return api.Version{}, about(fmt.Sprintf("version %d of the workflow", in.Version), in.Name, err)
	}
	listed := api.ListedVersion{Name: in.Name, Version: in.Version, PublishedAt: source.SavedAt}
	return api.Version{ListedVersion: listed, Source: string(source.Text)}, nil
}
