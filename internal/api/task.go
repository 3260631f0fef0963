package api

import (
	"encoding/json"
	"time"

	"github.com/looptrail/looptrail/internal/field"
)

// The statuses of a Task.
const (
	TaskOpen      = "open"
	TaskCompleted = "completed"
	TaskCancelled = "cancelled"
)

// Task is one question to a person, asked by one step in one flow.
type Task struct {
	ID          string          `json:"id"`
	Execution   string          `json:"execution"`
	Workflow    string          `json:"workflow"`
	Step        string          `json:"step"`
	FlowID      string          `json:"flowID"`
	Title       string          `json:"title"`
	Description string          `json:"description"`
	Status      string          `json:"status" enum:"open,completed,cancelled"`
	Assignees   []string        `json:"assignees"`
	Decisions   []string        `json:"decisions"`
	Fields      []field.Field   `json:"fields"`
	CreatedAt   time.Time       `json:"createdAt"`
	ClosedAt    *time.Time      `json:"closedAt" doc:"Null while it is open."`
	Answer      json.RawMessage `json:"answer" doc:"{decision, comment, values, by} once it is completed, and else null."`
}

// TaskFilter selects a page of tasks. An empty Execution or Status matches all.
type TaskFilter struct {
	Execution string `query:"execution" maxLength:"128"`
	Status    string `query:"status" enum:"open,completed,cancelled"`
	Page
}

// Answer is what a person says to a task.
type Answer struct {
	Decision string          `json:"decision,omitempty" doc:"One of the task's decisions. Optional if it has only one."`
	Comment  string          `json:"comment,omitempty"`
	Values   json.RawMessage `json:"values,omitempty" doc:"An object: the values of the task's fields."`
}
