package embedded

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/server/common/log/tag"
	"go.temporal.io/server/service/history/shard"
)

func TestOnlyFaultsAreLogged(t *testing.T) {
	var log record
	l := newLogger(log.logger())
	l.enter(phaseRunning)
	l.Error("failed", tag.Error(shard.ErrShardStatusUnknown))
	l.Error("failed", tag.Error(serviceerror.NewUnavailable("GetWorkflowExecution: failed. Error: context canceled")))
	assert.Empty(t, log.String())
	l.Error("failed", tag.Error(serviceerror.NewUnavailable("disk I/O error")))
	assert.Contains(t, log.String(), "disk I/O error")
}
