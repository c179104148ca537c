package server

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/curfew/curfew/internal/platform/fault"
)

// form-action is left out: Chromium applies it to the redirect after a form, which breaks consent and sign-on.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"

// newEcho makes the router of the pages' listener. The gateway shares none of this middleware.
func (s *Server) newEcho() (*echo.Echo, error) {
	e := echo.New()
	var err error
	e.IPExtractor, err = s.config.clientAddress()
	if err != nil {
		return nil, err
	}
	e.Use(s.logRequests, s.secureHeaders, limitBodyTime, recoverPanics, s.refuseWhileDraining)
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", s.readyz)
	return e, nil
}

// clientAddress believes X-Forwarded-For only from the trusted proxies.
func (c *Config) clientAddress() (echo.IPExtractor, error) {
	networks, err := c.trustedProxies()
	if len(networks) == 0 {
		return echo.ExtractIPDirect(), err
	}
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, network := range networks {
		trust = append(trust, echo.TrustIPRange(network))
	}
	extract := echo.ExtractIPFromXFFHeader(trust...)
	return func(r *http.Request) string {
		return extract(&http.Request{
			RemoteAddr: r.RemoteAddr, Header: http.Header{echo.HeaderXForwardedFor: forwardedFor(r.Header)},
		})
	}, nil
}

// forwardedFor lists the hops without their ports, which Azure's Application Gateway adds and echo cannot read.
func forwardedFor(header http.Header) (hops []string) {
	for _, line := range header.Values(echo.HeaderXForwardedFor) {
		for hop := range strings.SplitSeq(line, ",") {
			if withPort, err := netip.ParseAddrPort(strings.TrimSpace(hop)); err == nil {
				hop = withPort.Addr().String()
			}
			hops = append(hops, hop)
		}
	}
	return hops
}

func (s *Server) secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if strings.HasPrefix(s.config.PublicURL, "https:") {
			header.Set("Strict-Transport-Security", "max-age=31536000")
		}
		return next(c)
	}
}

// bodyTime is how long a client may take to send a body. An upload sets a longer deadline for itself.
const bodyTime = 30 * time.Second

func limitBodyTime(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().ContentLength != 0 {
			_ = http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(bodyTime)) // fails once it is closed
		}
		return next(c)
	}
}

func recoverPanics(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // the very value that net/http looks for
				panic(cause)
			} else if cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return next(c)
	}
}

// routingErrors answers a browser with a page, and anything else with a problem document.
func routingErrors(page, problem echo.HTTPErrorHandler) echo.HTTPErrorHandler {
	return func(err error, c echo.Context) {
		if strings.Contains(c.Request().Header.Get("Accept"), "text/html") {
			page(routingFault(err), c)
		} else {
			problem(routingFault(err), c)
		}
	}
}

// routingFault turns echo's own errors into faults.
func routingFault(err error) error {
	routing, ok := errors.AsType[*echo.HTTPError](err)
	switch {
	case !ok:
		return err
	case routing.Code == http.StatusNotFound:
		return fault.New(fault.NotFound, "fault.no_route")
	case routing.Code == http.StatusMethodNotAllowed:
		return fault.New(fault.WrongMethod, "fault.wrong_method")
	default:
		return fault.New(fault.Invalid, "fault.unreadable")
	}
}
