package once_test

import (
	"context"
	"os"
	"testing"

	"github.com/curfew/curfew/internal/platform/once"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestAFormWhoseBrowserLeavesAtAnyStepIsStillSettledOrReleased(t *testing.T) {
	w := world.New(t)
	ledger := once.Store{DB: w.DB, Keys: w.Keys}
	left, leave := context.WithCancel(w.Ctx)
	leave()
	id := ledger.ID("a form")
	for _, finish := range []func() error{
		func() error { return ledger.Release(left, id) },
		func() error { return ledger.Settle(left, id, once.Outcome{Location: "/done"}, nil) },
	} {
		if earlier, err := ledger.Claim(left, w.Now, id); earlier != nil || err != nil {
			t.Fatalf("the form was not claimed: %v, %v", earlier, err)
		}
		w.Do(finish())
	}
	world.Equal(t, "a repeat's address", world.Must(ledger.Claim(w.Ctx, w.Now, id)).Location, "/done")
}
