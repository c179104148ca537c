package server

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/platform/metrics"
)

type requestIDKey struct{}

// withRequestID adds the request's id to each line logged while serving it.
type withRequestID struct{ slog.Handler }

func (h withRequestID) Handle(ctx context.Context, record slog.Record) error {
	if id, ok := ctx.Value(requestIDKey{}).(string); ok {
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

// logRequests logs the route's pattern and never the URL, which may hold a one-time token or a search.
func (s *Server) logRequests(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began, id := time.Now(), rand.Text()[:16]
		ctx := context.WithValue(c.Request().Context(), requestIDKey{}, id)
		c.SetRequest(c.Request().WithContext(ctx))
		c.Response().Header().Set(echo.HeaderXRequestID, id)
		if err := next(c); err != nil {
			c.Error(err)
		}
		metrics.HTTPRequests.WithLabelValues(strconv.Itoa(c.Response().Status)).Inc()
		s.log.DebugContext(ctx, "request", "method", c.Request().Method, "route", c.Path(),
			"status", c.Response().Status, "duration", time.Since(began))
		return nil
	}
}
