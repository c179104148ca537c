// Package bench measures Curfew with everything on, against a real kube-apiserver and a PostgreSQL that waits for
// its disk.
package bench

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(b testing.TB, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// samples are times in milliseconds, or rates.
type samples []float64

func (s *samples) time(do func()) {
	began := time.Now()
	do()
	*s = append(*s, time.Since(began).Seconds()*1000)
}

func (s samples) percentile(p int) float64 { return slices.Sorted(slices.Values(s))[len(s)*p/100] }
