package slackmsg

import (
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/workflow/receipt"
	"github.com/curfew/curfew/locales"
)

func TestACountFromAListThatWasCutSaysSo(t *testing.T) {
	last := &receipt.Receipt{
		Changes: make([]receipt.Call, receipt.MaxListed), Shells: make([]receipt.Call, 2), Truncated: true,
	}
	said := Reader{Language: locales.English}.lastUse(last)
	if !strings.Contains(said, "at least 500 changes, 2 shells") {
		t.Errorf("got %q", said)
	}
}
