package api

import (
	"time"

	"github.com/looptrail/looptrail/internal/graph"
)

// Workflow is how a workflow stands.
type Workflow struct {
	Name      string    `json:"name"`
	Title     string    `json:"title" doc:"That of the newest version."`
	Version   int       `json:"version" doc:"The newest version, or 0 if there is none."`
	Published bool      `json:"published" doc:"Whether that version may be started."`
	SavedAt   time.Time `json:"savedAt" doc:"When the draft was last saved."`
}

// CheckedWorkflow is a workflow, and what keeps its draft from being published.
type CheckedWorkflow struct {
	Workflow
	Faults []graph.Fault `json:"faults" doc:"What publishing the draft would be refused for."`
}

// WorkflowDetail is a CheckedWorkflow with its draft.
type WorkflowDetail struct {
	CheckedWorkflow
	Draft string `json:"draft" doc:"The definition, as it was saved."`
}

// Published names the version that a publish made.
type Published struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
}

// Version is one immutable version of a workflow.
type Version struct {
	Name        string    `json:"name"`
	Version     int       `json:"version"`
	PublishedAt time.Time `json:"publishedAt"`
	Source      string    `json:"source" doc:"The definition, as it was saved."`
}
