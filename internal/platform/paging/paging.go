// Package paging walks long lists by cursor, so that the thousandth page costs what the first does.
package paging

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/input"
)

// The default and the largest number of items on a page.
const (
	DefaultLimit = 50
	MaxLimit     = 500
)

// Request asks for a page. The zero value asks for the first, at the default size.
type Request struct {
	Limit  int
	Cursor string
}

// Page is part of a list. Next is empty on the last one.
type Page[T any] struct {
	Items []T
	Next  string
}

// Fetch is how many rows to read: one more than a page, to learn whether another follows.
func (r Request) Fetch() int32 {
	if r.Limit <= 0 {
		return DefaultLimit + 1
	}
	return int32(min(r.Limit, MaxLimit)) + 1
}

// After reads the cursor of a list in order of name: the last name seen, or "".
func (r Request) After() (string, error) {
	key, err := base64.RawURLEncoding.DecodeString(r.Cursor)
	if err != nil {
		return "", errCursor
	}
	return string(key), nil
}

// Before reads the cursor of a newest-first list. Without one it lies beyond every row.
func (r Request) Before() (time.Time, uuid.UUID, error) {
	if r.Cursor == "" {
		return time.Unix(0, 0).Add(250 * 365 * input.Day), uuid.Max, nil
	}
	key, err := r.After()
	stamp, rest, _ := strings.Cut(key, " ")
	at, timeErr := time.Parse(time.RFC3339Nano, stamp)
	id, idErr := uuid.Parse(rest)
	if err != nil || timeErr != nil || idErr != nil {
		return time.Time{}, uuid.Nil, errCursor
	}
	return at, id, nil
}

// TimeKey is a row's place in a newest-first list.
func TimeKey(at time.Time, id uuid.UUID) string {
	return at.UTC().Format(time.RFC3339Nano) + " " + id.String()
}

// Cursor leads to what follows the item with that key.
func Cursor(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) }

// Cut makes a page of the rows that were fetched. key gives an item's name or its TimeKey.
func Cut[Row, T any](r Request, rows []Row, convert func(Row) T, key func(T) string) Page[T] {
	size := min(len(rows), int(r.Fetch())-1)
	page := Page[T]{Items: Map(rows[:size], convert)}
	if len(rows) > size {
		page.Next = Cursor(key(page.Items[size-1]))
	}
	return page
}

// Map converts each row. The result is never nil, so an empty list is [] in JSON.
func Map[Row, T any](rows []Row, convert func(Row) T) []T {
	items := make([]T, len(rows))
	for i, row := range rows {
		items[i] = convert(row)
	}
	return items
}

var errCursor = fault.Field("cursor", "input.cursor")

// Of makes a page of a list that is all in memory, in any order. If the item that the cursor names is gone, the page
// starts at the first whose name sorts after it.
func Of[T any](r Request, all []T, name func(T) string) (Page[T], error) {
	after, err := r.After()
	from := slices.IndexFunc(all, func(item T) bool { return name(item) == after }) + 1
	if from == 0 {
		from = slices.IndexFunc(all, func(item T) bool { return name(item) > after })
		if from < 0 {
			from = len(all)
		}
	}
	return Cut(r, all[from:], func(item T) T { return item }, name), err
}
