package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/deliveries"
	"github.com/looptrail/looptrail/internal/judge"
	"github.com/looptrail/looptrail/internal/store"
)

func (s *service) addDeliveries(routes huma.API) {
	s.addEvents(routes)
	add(routes, route{
		id: "listDeliveries", needs: api.Operator, method: http.MethodGet, path: "/workflows/{name}/deliveries", refusals: notFound,
		summary: "List what reached a workflow's trigger, and what became of it, newest first",
	}, s.listDeliveries)
	add(routes, route{
		id: "getDelivery", needs: api.Operator, method: http.MethodGet, path: "/workflows/{name}/deliveries/{id}", refusals: notFound,
		summary: "Get a delivery with all that was delivered",
	}, s.getDelivery)
	add(routes, route{
		id: "listHolds", needs: api.Operator, method: http.MethodGet, path: "/holds", summary: "List the workflows that have held deliveries",
	}, s.listHolds)
	add(routes, route{
		id: "listHeld", needs: api.Operator, method: http.MethodGet, path: "/workflows/{name}/held", refusals: notFound,
		summary: "List a workflow's held deliveries, oldest first",
	}, s.listHeld)

	selection := formBody[api.HeldSelection](routes)
	selection.Required = false
	add(routes, route{
		id: "releaseHeld", needs: api.Operator, method: http.MethodPost, path: "/workflows/{name}/held/release", body: selection,
		summary: "Let held deliveries start", refusals: []int{http.StatusNotFound, http.StatusConflict},
	}, s.releaseHeld)
	add(routes, route{
		id: "discardHeld", needs: api.Operator, method: http.MethodPost, path: "/workflows/{name}/held/discard", body: selection,
		summary: "End held deliveries without a start", refusals: notFound,
	}, s.discardHeld)
}

func deliveryOf(d *deliveries.Delivery) api.Delivery {
	reads := map[string]json.RawMessage{}
	_ = json.Unmarshal(d.Reads, &reads) // it is an object, or absent
	return api.Delivery{
		ID: d.ID, Workflow: d.Workflow, Version: d.WorkflowVersion, Kind: d.Kind, GivenID: d.GivenID,
		AcceptedAt: d.AcceptedAt(), By: d.Origin.By, CausedBy: d.Origin.Execution,
		Verdict: d.Verdict, Reason: d.Reason, When: d.When, Reads: reads, Key: d.Key,
		Execution: d.Execution, SettledBy: d.SettledBy, Trigger: d.Payload.JSON,
	}
}

type deliveriesInput struct {
	Name string `path:"name" maxLength:"64"`
	api.DeliveryFilter
}

func (s *service) listDeliveries(ctx context.Context, in *deliveriesInput) (api.List[api.Delivery], error) {
	return s.deliveryPage(ctx, deliveries.Filter{Workflow: in.Name, Verdict: in.Verdict, Search: in.Search, Cursor: in.Cursor, Limit: in.Limit})
}

type heldInput struct {
	Name string `path:"name" maxLength:"64"`
	api.Page
}

func (s *service) listHeld(ctx context.Context, in *heldInput) (api.List[api.Delivery], error) {
	return s.deliveryPage(ctx, deliveries.Filter{Workflow: in.Name, Verdict: judge.Held, OldestFirst: true, Cursor: in.Cursor, Limit: in.Limit})
}

func (s *service) deliveryPage(ctx context.Context, filter deliveries.Filter) (api.List[api.Delivery], error) {
	if _, err := s.engine.Library.Workflow(ctx, filter.Workflow); err != nil {
		return api.List[api.Delivery]{}, about("workflow", filter.Workflow, err)
	}
	found, next, err := s.engine.Triggers.Deliveries.List(ctx, filter)
	return api.List[api.Delivery]{Items: mapped(found, deliveryOf), Next: next}, err
}

type deliveryInput struct {
	Name string `path:"name" maxLength:"64"`
	ID   string `path:"id" maxLength:"128"`
}

func (s *service) getDelivery(ctx context.Context, in *deliveryInput) (api.Delivery, error) {
	found, err := s.engine.Triggers.Deliveries.Get(ctx, in.ID)
	if err == nil && found.Workflow != in.Name {
		err = store.ErrNotFound
	}
	if err != nil {
		return api.Delivery{}, about("delivery", in.ID, err)
	}
	delivery := deliveryOf(found)
	delivery.Trigger, err = s.engine.Events.Resolve(ctx, found.Payload)
	return delivery, err
}

func (s *service) listHolds(ctx context.Context, page *api.Page) (api.List[api.Hold], error) {
	viewable, err := s.engine.Sharing.Viewable(ctx, callerOf(ctx))
	if err != nil {
		return api.List[api.Hold]{}, err
	}
	holds, next, err := s.engine.Triggers.Deliveries.Holds(ctx, viewable.Has, page.Cursor, page.Limit)
	items := mapped(holds, func(h deliveries.Hold) api.Hold {
		return api.Hold{Workflow: h.Workflow, Since: h.Since, Reason: h.Reason, Count: h.Count, More: h.More}
	})
	return api.List[api.Hold]{Items: items, Next: next}, err
}

type settleInput struct {
	Name   string `path:"name" maxLength:"64"`
	Upload upload
}

func (s *service) releaseHeld(ctx context.Context, in *settleInput) (api.Settled, error) {
	return settleHeld(ctx, in, s.engine.Triggers.Release)
}

func (s *service) discardHeld(ctx context.Context, in *settleInput) (api.Settled, error) {
	return settleHeld(ctx, in, s.engine.Triggers.Deliveries.Discard)
}

func settleHeld(ctx context.Context, in *settleInput, settle func(context.Context, deliveries.Selection) (int, error)) (api.Settled, error) {
	form, err := readForm[api.HeldSelection](&in.Upload)
	if err != nil {
		return api.Settled{}, err
	}
	count, err := settle(ctx, deliveries.Selection{Workflow: in.Name, All: form.IDs == nil, IDs: form.IDs, By: callerOf(ctx).Name})
	return api.Settled{Count: count}, about("workflow", in.Name, err)
}
