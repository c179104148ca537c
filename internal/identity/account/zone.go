package account

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a container may have no zone files

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// The names in zone.tab of the IANA time zone database, which is in the public domain.
//
//go:embed zones.txt
var zoneNames string

// Zones are the time zones that pick lists offer. Other IANA names are accepted too.
var Zones = sync.OnceValue(func() []string { return strings.Fields(zoneNames) })

// locations saves parsing a zone for every page. It is bounded by the number of valid names.
var locations sync.Map

// Location is the person's time zone.
func (a Account) Location() *time.Location {
	if known, ok := locations.Load(a.TimeZone); ok {
		return known.(*time.Location)
	}
	location, err := time.LoadLocation(a.TimeZone)
	if err != nil {
		return time.UTC // which every time shown then names
	}
	locations.Store(a.TimeZone, location)
	return location
}

func readZone(value string) (string, error) {
	name := strings.Join(strings.Fields(value), "_")
	if i := slices.IndexFunc(Zones(), func(zone string) bool { return strings.EqualFold(zone, name) }); i >= 0 {
		return Zones()[i], nil
	}
	// LoadLocation takes "" and "Local" to mean the server's zone.
	if _, err := time.LoadLocation(name); err != nil || name == "" || name == "Local" {
		return "", fault.Field("time_zone", "input.time_zone", fault.Args{Value: input.Excerpt(value)})
	}
	return name, nil
}
