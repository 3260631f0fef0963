package server

import (
	"bytes"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/field"
	"github.com/looptrail/looptrail/internal/graph"
)

func (s *service) addDrafts(routes huma.API) {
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
