package library_test

import (
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/library"
	"github.com/looptrail/looptrail/internal/store"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

func TestOneOfManySavesAtOnceWins(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *store.DB) {
		libraries := []*library.Library{open(t, db), open(t, db)}
		race := func(round string, edit library.Edit, refusal error) string {
			errs := make([]error, 8)
			var saving sync.WaitGroup
			for i := range errs {
				own := edit
				own.Text, own.By = titled(round+strconv.Itoa(i)), strconv.Itoa(i)
				saving.Go(func() { errs[i] = libraries[i%2].Save(t.Context(), name, own) })
			}
			saving.Wait()
			winner := strconv.Itoa(slices.Index(errs, nil))
			require.Equal(t, []error{nil}, slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, refusal) }))
			draft, err := libraries[0].Draft(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, titled(round+winner), draft.Text)
			assert.Equal(t, winner, draft.SavedBy)
			return library.Revision(draft.Text)
		}
		first := race("New", library.Edit{New: true}, library.ErrTaken)
		race("Changed", library.Edit{Over: first}, library.ErrStale)
	})
}
