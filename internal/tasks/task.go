// Package tasks keeps the documents of the steps that wait for a person. A task's document decides:
// an answer and a withdrawal each replace it by version, and the loser honours the winner.
// It knows nothing of Temporal or HTTP, nor of who may answer.
package tasks

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/looptrail/looptrail/internal/field"
	"github.com/looptrail/looptrail/internal/store"
)

// Status is the state of a task. Only an open one ever changes.
type Status = string

// The statuses.
const (
	StatusOpen      Status = "open"
	StatusCompleted Status = "completed"
	StatusCancelled Status = "cancelled"
)

// The most bytes of JSON in a new task, and in an answer. A list holds up to 1,000 of each.
const (
	MaxTask   = 256 << 10
	MaxAnswer = 1 << 20
)

var (
	// ErrClosed means that the task was answered or cancelled before.
	ErrClosed = errors.New("the task is no longer open")
	// ErrTooLarge means that a new task is over MaxTask.
	ErrTooLarge = errors.New("the task is too large")
)

// Task is one question to a person, asked by one step in one flow.
type Task struct {
	store.Meta `bson:",inline"`

	Execution string `json:"execution,omitempty"`
	Workflow  string `json:"workflow,omitempty"`
	Step      string `json:"step,omitempty"`
	FlowID    string `json:"flowID,omitempty"`

	Title       string        `json:"title,omitempty"`
	Description string        `json:"description,omitempty"`
	Assignees   []string      `json:"assignees,omitempty"`
	Decisions   []string      `json:"decisions,omitempty"`
	Fields      []field.Field `json:"fields,omitempty"`

	// Status is empty only in the mark that a withdrawal leaves when it comes first. Such a mark
	// has nothing but an id, so it is in no index.
	Status    Status    `json:"status,omitempty"`
	CreatedAt time.Time `json:"createdAt,omitempty"`
	ClosedAt  time.Time `json:"closedAt,omitempty"` // zero while open
	// Answer is the step's output once the task is completed: {decision, comment, values, by}.
	Answer json.RawMessage `json:"answer,omitempty"`

	// Runner is the workflow to wake, with Key, when the task is answered.
	Runner string `json:"runner,omitempty"`
	Key    string `json:"key,omitempty"`

	// Order is CreatedAt in microseconds, since an index cannot hold a time.
	Order int64 `json:"order,omitempty"`
	// Undelivered is ClosedAt in microseconds from the answer until Runner has been woken.
	Undelivered int64 `json:"undelivered,omitempty"`
}

// ID is the id of the task of one call in one attempt of its execution: 16 lower-case letters and digits.
func ID(key string, attempt int) string {
	sum := sha256.Sum256([]byte(strconv.Itoa(attempt) + ":" + key))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}
