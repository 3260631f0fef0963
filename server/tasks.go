package server

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/jsonval"
	"github.com/looptrail/looptrail/internal/tasks"
)

func (s *service) addTasks(routes huma.API) {
	add(routes, route{
		id: "listTasks", needs: api.Participant, method: http.MethodGet, path: "/tasks", summary: "List tasks, oldest first",
	}, s.listTasks)
	add(routes, route{
		id: "getTask", needs: api.Participant, method: http.MethodGet, path: "/tasks/{id}", summary: "Get a task", refusals: notFound,
	}, s.getTask)
	add(routes, route{
		id: "completeTask", needs: api.Participant, method: http.MethodPost, path: "/tasks/{id}/complete", summary: "Answer an open task",
		refusals: []int{http.StatusNotFound, http.StatusConflict},
		body: &huma.RequestBody{
			Description: "An answer of at most 1 MiB. An empty body is {}.",
			Content:     content(jsonType, schemaOf[api.Answer](routes)),
		},
	}, s.completeTask)
}

func taskOf(t *tasks.Task) api.Task {
	task := api.Task{
		ID: t.ID, Execution: t.Execution, Workflow: t.Workflow, Step: t.Step, FlowID: t.FlowID,
		Title: t.Title, Description: t.Description, Status: t.Status,
		Assignees: orEmpty(t.Assignees), Decisions: orEmpty(t.Decisions), Fields: orEmpty(t.Fields),
		CreatedAt: t.CreatedAt, Answer: t.Answer,
	}
	if !t.ClosedAt.IsZero() {
		task.ClosedAt = &t.ClosedAt
	}
	return task
}

func (s *service) listTasks(ctx context.Context, filter *api.TaskFilter) (api.List[api.Task], error) {
	found, next, err := s.engine.Tasks.List(ctx, tasks.Filter{
		Execution: filter.Execution, Status: filter.Status, Cursor: filter.Cursor, Limit: filter.Limit,
	})
	return api.List[api.Task]{Items: mapped(found, taskOf), Next: next}, err
}

func (s *service) getTask(ctx context.Context, in *idInput) (api.Task, error) {
	task, err := s.engine.Tasks.Get(ctx, in.ID)
	if err != nil {
		return api.Task{}, about("task", in.ID, err)
	}
	return taskOf(task), nil
}

type answerInput struct {
	ID     string `path:"id" maxLength:"128"`
	Upload upload
}

func (s *service) completeTask(ctx context.Context, in *answerInput) (api.Task, error) {
	body, err := in.Upload.json("answer", tasks.MaxAnswer)
	if err != nil {
		return api.Task{}, err
	}
	answer, err := answerOf(body)
	if err != nil {
		return api.Task{}, err
	}
	answer.By = callerOf(ctx).Name
	task, err := s.engine.Answer(ctx, in.ID, answer)
	if err != nil {
		return api.Task{}, about("task", in.ID, err)
	}
	return taskOf(task), nil
}

// answerOf reads the jsonval form of an api.Answer. A key that is null counts as absent.
func answerOf(body any) (tasks.Answer, error) {
	var answer tasks.Answer
	unfit := func(format string, args ...any) error {
		return &tasks.UnfitError{Reasons: []string{fmt.Sprintf(format, args...)}}
	}
	object, fits := body.(map[string]any)
	if !fits {
		return answer, unfit("the answer is %s; send an object with decision, comment and values", jsonval.Describe(body))
	}
	for _, key := range jsonval.Keys(object) {
		value, wanted := object[key], "text"
		switch key {
		case "decision":
			answer.Decision, fits = value.(string)
		case "comment":
			answer.Comment, fits = value.(string)
		case "values":
			answer.Values, fits = value.(map[string]any)
			wanted = "an object"
		default:
			return answer, unfit("an answer has no key %.64q; its keys are decision, comment and values", key)
		}
		if !fits && value != nil {
			return answer, unfit("%s is %s; send %s", key, jsonval.Describe(value), wanted)
		}
	}
	return answer, nil
}
