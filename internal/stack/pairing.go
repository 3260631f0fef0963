package stack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/looptrail/looptrail/history"
	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/workflows"
)

const (
	pairingID = "temporal"
	// pairingSample is how many running executions, and how many waiting ones, Temporal is asked about.
	pairingSample = 5
	// pairingTimeout allows for a Temporal that has only just started.
	pairingTimeout = 30 * time.Second
)

// pairing is the Temporal that a store was last served with. It has no address, since a cluster may have several.
type pairing struct {
	store.Meta `bson:",inline"`
	Namespace  string `json:"namespace"`
	External   bool   `json:"external"`
}

// flags says how a process gets this Temporal.
func (p *pairing) flags() string {
	if p.External {
		return "with --temporal-address and --temporal-namespace " + p.Namespace
	}
	return "with --temporal-namespace " + p.Namespace + " and no --temporal-address"
}

// pair refuses flags that part a store from the Temporal of its executions. Such a process would take each of them
// for ended, and so use up the answers and events that they wait for. Under the same flags Temporal has lost them,
// and the process must start so that they can be cancelled.
func (s *Stack) pair(ctx context.Context, db *store.DB, executions *history.Store, temporal client.Client) error {
	settings, err := store.Open[pairing](ctx, db, "settings")
	if err != nil {
		return err
	}
	own := pairing{Meta: store.Meta{ID: pairingID}, Namespace: s.config.Namespace, External: s.config.TemporalAddress != ""}
	if err := settings.Insert(ctx, new(own)); err != nil {
		return err
	}
	last, err := settings.Get(ctx, pairingID)
	if err != nil {
		return err
	}
	stranded, err := findStranded(ctx, executions, temporal)
	switch same := last.Namespace == own.Namespace && last.External == own.External; {
	case same && stranded != "":
		slog.Warn("Temporal knows none of the newest executions under way; if it is the wrong one or was restored apart from the store, "+
			"stop this process, and otherwise cancel and retry them", "execution", stranded)
		return nil
	case same: // A slow Temporal may cost the warning, but not the start.
		return nil
	case err != nil:
		return fmt.Errorf("look for the store's executions in Temporal: %w", err)
	case stranded != "":
		return fmt.Errorf("the store has executions under way, such as %s, that this Temporal does not know; start %s, as before, "+
			"and move to another Temporal only once they have ended or been cancelled", stranded, last.flags())
	}
	slog.Warn("the store was last served " + last.flags() + "; all its processes must use the same Temporal")
	return settings.Update(ctx, pairingID, func(p *pairing) { p.Namespace, p.External = own.Namespace, own.External })
}

// findStranded returns an execution under way if Temporal knows none of the newest, and otherwise "".
func findStranded(ctx context.Context, executions *history.Store, temporal client.Client) (id string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, pairingTimeout)
	defer cancel()
	for _, status := range []flow.Status{flow.Running, flow.Waiting} {
		for newest, err := range executions.Pages(ctx, history.Filter{Status: status, Limit: pairingSample}) {
			if err != nil {
				return "", err
			}
			for _, e := range newest {
				_, err := temporal.DescribeWorkflowExecution(ctx, workflows.CurrentRootID(e), "")
				if _, unknown := errors.AsType[*serviceerror.NotFound](err); !unknown {
					return "", err
				}
				id = e.ID
			}
			break
		}
	}
	return id, nil
}
