package server

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/platform/metrics"
	"github.com/curfew/curfew/internal/platform/postgres"
)

type requestIDKey struct{}

// withRequestID adds the request's id and route to each line logged while serving it.
type withRequestID struct{ slog.Handler }

func (h withRequestID) Handle(ctx context.Context, record slog.Record) error {
	if attrs, ok := ctx.Value(requestIDKey{}).([]slog.Attr); ok {
		record.AddAttrs(attrs...)
	}
	return h.Handler.Handle(ctx, record)
}

// logRequests logs the route's pattern and never the URL, which may hold a one-time token or a search.
func (s *Server) logRequests(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began, id := time.Now(), rand.Text()[:16]
		ctx := context.WithValue(c.Request().Context(), requestIDKey{}, []slog.Attr{
			slog.String("request_id", id), slog.String("method", c.Request().Method), slog.String("route", c.Path()),
		})
		c.SetRequest(c.Request().WithContext(ctx))
		c.Response().Header().Set(echo.HeaderXRequestID, id)
		if err := next(c); err != nil {
			c.Error(err)
		}
		metrics.HTTPRequests.WithLabelValues(strconv.Itoa(c.Response().Status)).Inc()
		s.log.DebugContext(ctx, "request", "status", c.Response().Status, "duration", time.Since(began))
		return nil
	}
}

// quietInOutage lowers to debug the lines that only repeat that the database is away.
type quietInOutage struct {
	slog.Handler
	outage *postgres.Outage
}

func (h quietInOutage) Handle(ctx context.Context, record slog.Record) error {
	if record.Level >= slog.LevelWarn && h.outage.Within(time.Second) && blamesDatabase(record) {
		if !h.Enabled(ctx, slog.LevelDebug) {
			return nil
		}
		record.Level = slog.LevelDebug
	}
	return h.Handler.Handle(ctx, record)
}

func (h quietInOutage) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quietInOutage{h.Handler.WithAttrs(attrs), h.outage}
}

func blamesDatabase(record slog.Record) bool {
	for attr := range record.Attrs {
		if attr.Key == "error" || attr.Key == "err" {
			err, typed := attr.Value.Any().(error)
			// River, which only talks to the database, logs its errors as text.
			return !typed || postgres.IsUnavailable(err) || errors.Is(err, postgres.ErrReadOnly)
		}
	}
	return false
}
