package sharing

import (
	"context"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/events"
)

// A sender names a type and no workflow. So a type has an owner, or else anyone could listen in on it.

// listening is a person, and the workflow in which they named a type of event.
type listening struct {
	Person   string `json:"person"`
	Workflow string `json:"workflow,omitempty"`
}

// ClaimEventType makes a person the owner of a type that has none. Their workflow, if they name one, hears it for as
// long as they may, whoever publishes its later versions.
func (s *Store) ClaimEventType(ctx context.Context, eventType, workflow, by string) error {
	if events.IsBuiltIn(eventType) || by == "" {
		return nil
	}
	e, err := s.EventTypes.entry(ctx, eventType)
	if err != nil || e.Owner != "" {
		return err
	}
	e.Owner, e.First = by, listening{by, workflow}
	return s.EventTypes.entries.Insert(ctx, e) // of two, one wins
}

// MayHear reports whether a workflow that acts with these rights may listen for a type of event. It also names the
// type's owner. One that has none is open to all.
func (r Rights) MayHear(ctx context.Context, workflow, eventType string) (may bool, owner string, _ error) {
	who, err := r.Holder(ctx)
	if admin := who.Role.Covers(api.Admin); err != nil || admin {
		return admin, "", err
	}
	e, err := r.store.EventTypes.entry(ctx, eventType)
	if err != nil || e.Owner == "" {
		return err == nil, "", err
	}
	if !e.admits(who) && workflow != "" && workflow == e.First.Workflow {
		who, err = r.store.OfName(e.First.Person).Holder(ctx)
	}
	return e.admits(who), e.Owner, err
}

func (e *entry) admits(who api.Caller) bool {
	return who.Role.Covers(api.Admin) || who.Role.Covers(api.LevelUse.Role()) && e.gives(who, api.LevelUse)
}
