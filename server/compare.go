package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/internal/api"
)

type compareInput struct {
	ID string `path:"id" maxLength:"128"`
	A  string `query:"a" required:"true" maxLength:"4096" doc:"A flowID."`
	B  string `query:"b" required:"true" maxLength:"4096" doc:"Another, which runs the same steps."`
}

func (s *service) compare(ctx context.Context, in *compareInput) (api.Comparison, error) {
	_, defined, err := s.executionWithTitles(ctx, in.ID)
	if err != nil {
		return api.Comparison{}, err
	}
	c, err := s.engine.History.Compare(ctx, in.ID, in.A, in.B)
	if errors.Is(err, history.ErrUnlike) {
		err = refuse(http.StatusBadRequest, "%v", err)
	}
	if err != nil {
		return api.Comparison{}, err
	}
	side := func(step *history.PathStep) *api.PathStep {
		if step == nil {
			return nil
		}
		return new(stepOf(in.ID, step, defined))
	}
	steps := mapped(c.Steps, func(step history.ComparedStep) api.ComparedStep {
		either := cmp.Or(step.A, step.B)
		return api.ComparedStep{
			Step: either.Step, Depth: len(either.Flow) - len(c.A.Flow), A: side(step.A), B: side(step.B), Differs: aspectsOf(step.Differs),
		}
	})
	return api.Comparison{A: scopeOf(in.ID, c.A), B: scopeOf(in.ID, c.B), Differs: aspectsOf(c.Differs), Steps: steps}, nil
}

func aspectsOf(aspects []history.Aspect) []api.Aspect {
	return mapped(aspects, func(aspect history.Aspect) api.Aspect { return api.Aspect(aspect) })
}
