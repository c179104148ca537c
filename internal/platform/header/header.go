// Package header reads and writes the HTTP headers that several surfaces share.
package header

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Bearer gives the token in the value of an Authorization header, or "" if it is of another scheme.
func Bearer(authorization string) string {
	words := strings.Fields(authorization)
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return ""
	}
	return words[1]
}

// SetRetryAfter rounds up, so that a client that obeys it is not early. It sets nothing for no wait.
func SetRetryAfter(h http.Header, wait time.Duration) {
	if wait > 0 {
		h.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
}

// RetryAfter reads seconds or a date, and gives 0 for anything else.
func RetryAfter(h http.Header, now time.Time) time.Duration {
	value := h.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0)
	}
	wait, _ := time.ParseDuration(value + "s")
	return max(wait, 0)
}
