package workflows

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestALaneRunsEverythingButNoMoreAtOnceThanItsWidth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := lane{width: 3}
		for range 2 {
			var begun atomic.Int32
			release := make(chan struct{})
			for range 10 {
				l.run(func() { begun.Add(1); <-release })
			}
			synctest.Wait()
			assert.EqualValues(t, 3, begun.Load())
			close(release)
			synctest.Wait()
			assert.EqualValues(t, 10, begun.Load())
		}
	})
}
