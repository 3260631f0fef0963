// Package demo shows a new user round: it serves a sample API, runs the examples, and says where to look.
// It is an ordinary client of the server, and must not know how that is put together.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/looptrail/looptrail/examples"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/client"
)

const (
	patience = time.Minute
	poll     = 50 * time.Millisecond
)

// errTaken means that a user's workflow has an example's name.
var errTaken = errors.New("your own workflow has this name, and is left as it is")

// Showing is one example, and how its run went.
type Showing struct {
	Name, About string
	Input       string // JSON, or "" for none

	Execution api.Execution // once it has ended
	Err       error         // why it has not

	answers []api.Answer // to its tasks, in turn
	pending string       // the input of one more execution, which is left waiting for the visitor
}

func script(sampleURL string) []*Showing {
	return []*Showing{
		{Name: "contract-review", About: "rejected once, then approved; two files in parallel", answers: []api.Answer{
			{Decision: "rejected", Comment: "Clause 7 needs a cap."},
			{Decision: "approved", Comment: "Fine now."},
		}, pending: `{"customer":"Globex","files":"licence.pdf, support.pdf"}`},
		{Name: "paged-sync", About: "a pass for each page, an item for each customer", Input: fmt.Sprintf(`{"api":%q}`, sampleURL)},
		{Name: "nested-loops", About: "passes in items in items; one tolerated failure"},
	}
}

// Play publishes the examples and runs them side by side. The server must be allowed to call sampleURL.
func Play(ctx context.Context, server *client.Client, sampleURL string) []*Showing {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	showings := script(sampleURL)
	var playing sync.WaitGroup
	for _, showing := range showings {
		playing.Go(func() { showing.Err = showing.play(ctx, server) })
	}
	playing.Wait()
	return showings
}

func (s *Showing) play(ctx context.Context, server *client.Client) error {
	if err := install(ctx, server, s.Name); err != nil {
		return err
	}
	id, err := server.Start(ctx, s.Name, json.RawMessage(s.Input), "")
	for answers := s.answers; err == nil; {
		if s.Execution, err = server.Execution(ctx, id, poll); err != nil || s.Execution.Status.Ended() {
			break
		}
		answers, err = answerNext(ctx, server, id, answers)
	}
	if err != nil || s.pending == "" {
		return err
	}
	return s.leaveWaiting(ctx, server)
}

// leaveWaiting returns once the inbox has a task of this example, which an earlier demo may have left.
func (s *Showing) leaveWaiting(ctx context.Context, server *client.Client) error {
	waiting, err := server.Executions(ctx, api.ExecutionFilter{Workflow: s.Name, Status: flow.Waiting})
	if err != nil || len(waiting.Items) > 0 {
		return err
	}
	id, err := server.Start(ctx, s.Name, json.RawMessage(s.pending), "")
	for found := (api.Execution{Status: flow.Running}); err == nil && found.Status == flow.Running; {
		found, err = server.Execution(ctx, id, poll)
	}
	return err
}

// Landing is the page that a visitor sees first: the history of the first example that ran.
func Landing(showings []*Showing) string {
	for _, s := range showings {
		if s.Err == nil {
			return "/executions/" + s.Execution.ID
		}
	}
	return "/executions"
}

// answerNext gives the first of answers if a task is open, and returns those that are left.
func answerNext(ctx context.Context, server *client.Client, execution string, answers []api.Answer) ([]api.Answer, error) {
	if len(answers) == 0 {
		return nil, nil
	}
	open, err := server.Tasks(ctx, api.TaskFilter{Execution: execution, Status: api.TaskOpen})
	if err != nil || len(open.Items) == 0 {
		return answers, err
	}
	_, err = server.Complete(ctx, open.Items[0].ID, answers[0])
	return answers[1:], err
}

// install publishes an example, unless it is published already, or its draft or newest version is someone else's.
func install(ctx context.Context, server *client.Client, name string) error {
	source, err := examples.Files.ReadFile(name + ".yaml")
	if err != nil {
		return err
	}
	found, err := server.Workflow(ctx, name)
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status == http.StatusNotFound {
		found.Draft = string(source)
		_, err = server.SaveDraft(ctx, name, source)
	}
	if err != nil {
		return err
	}
	newest := api.Version{Source: found.Draft}
	if found.Version > 0 {
		if newest, err = server.Version(ctx, name, found.Version); err != nil {
			return err
		}
	}
	if found.Draft != string(source) || newest.Source != string(source) {
		return errTaken
	}
	if !found.Published {
		_, err = server.Publish(ctx, name)
	}
	return err
}
