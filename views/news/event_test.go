package news

import (
	"slices"
	"testing"

	"github.com/curfew/curfew/locales"
)

func TestEveryActionHasALabelAndEveryLabelAnAction(t *testing.T) {
	if labelled := locales.Under("audit.label."); !slices.Equal(labelled, Actions()) {
		t.Errorf("the labels are for\n%v\nand the actions are\n%v", labelled, Actions())
	}
}
