package mail_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/curfew/curfew/internal/outbox/mail"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestNoticesArePickedSoonestEndFirstAndEachOnce(t *testing.T) {
	w := world.New(t)
	ledger := &mail.Service{DB: w.DB, Keys: w.Keys, Sender: mail.NewResend("key", "curfew@example.com", nil)}
	for _, hours := range []int{20, 9, 12, 1} {
		w.Do(w.DB.Tx(w.Ctx, func(tx pgx.Tx) error {
			return ledger.Queue(w.Ctx, tx, w.Now, mail.Email{
				TenantID: w.Admin.TenantID, Kind: mail.Notice, AccountID: &w.Admin.ID,
				Ending: mail.Ending{EndsAt: w.Now.Add(time.Duration(hours) * time.Hour)},
			})
		}))
	}
	var order []float64
	for range 5 {
		id, found, err := ledger.Pick(w.Ctx, w.Now, mail.SendJob{Notice: true})
		if w.Do(err); found {
			var end time.Time
			w.Do(w.DB.QueryRow(w.Ctx, "SELECT ends_at FROM emails WHERE id = $1", id).Scan(&end))
			order = append(order, end.Sub(w.Now).Hours())
		}
	}
	world.Equal(t, "hours left", fmt.Sprint(order), "[1 9 12 20]")
}
