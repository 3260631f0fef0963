package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/store/storetest"
)

func TestStoresThatShareANamespaceDoNotShareKeys(t *testing.T) {
	t.Parallel()
	for _, trigger := range []string{"1", "2"} {
		s := working(t, storetest.SQLite(t))
		s.publish(echo)
		id, err := s.Start(t.Context(), "w", []byte(trigger), t.Name())
		require.NoError(t, err)
		assert.Equal(t, trigger, string(s.result(id).Output))
	}
}
