package news

import (
	"strconv"
	"time"

	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/locales"
)

// Lowering says who lowered a retention, and when that takes effect.
func Lowering(l locales.Language, zone *time.Location, lowering tenant.Lowering) string {
	if lowering.By == "" {
		lowering.By = l.T("retention.by_database")
	}
	return l.T("retention.lowered."+lowering.Setting, locales.Args{
		Actor: lowering.By, Value: strconv.Itoa(lowering.FromDays), Count: lowering.ToDays,
		Time: l.DateTime(lowering.TakesEffect.In(zone)),
	})
}
