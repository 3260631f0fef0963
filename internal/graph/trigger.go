package graph

import (
	"math"
	"time"

	"github.com/looptrail/looptrail/internal/expr"
	"github.com/looptrail/looptrail/internal/field"
)

// The types of trigger.
const (
	TriggerManual   = "manual"
	TriggerForm     = "form"
	TriggerWebhook  = "webhook"
	TriggerSchedule = "schedule"
	TriggerEvent    = "event"
)

// Trigger is what starts a workflow.
type Trigger struct {
	Type   string
	Fields []field.Field
	Event  string // the type of event that an event trigger takes
	Gate   Gate   // of a form, webhook or event trigger
}

// Gate says which deliveries start an execution. Its expressions see only trigger.
type Gate struct {
	When     *expr.Program
	Key      *expr.Program
	OnChange bool
	OncePer  time.Duration // 0 if absent, or Ever
	Flood    Flood
}

// Ever is the OncePer of `once_per: ever`.
const Ever = time.Duration(math.MaxInt64)

// Flood holds every start past Max in Per. The zero value is the adaptive default.
type Flood struct {
	Off bool
	Max int
	Per time.Duration
}
