package webhook

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// refusal is an answer other than 2xx.
type refusal struct {
	status     int
	code       string
	retryAfter time.Duration
}

func (r *refusal) Error() string {
	return strings.TrimSpace(fmt.Sprint("HTTP ", r.status, " ", r.code))
}

var errorCode = regexp.MustCompile(`^[A-Za-z_]{3,60}$`)

// readRefusal keeps the reason only if it is a code, such as Slack's channel_is_archived or Teams'
// WorkflowTriggerIsNotEnabled. Free text may repeat the address, which is a secret.
func readRefusal(response *http.Response, now time.Time, address string) *refusal {
	refused := &refusal{status: response.StatusCode}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10)) // the status is enough
	code := strings.TrimSpace(string(body))
	var teams struct{ Error struct{ Code string } }
	if json.Unmarshal(body, &teams) == nil {
		code = teams.Error.Code
	}
	if errorCode.MatchString(code) && !strings.Contains(address, code) {
		refused.code = code
	}
	wait := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(wait, 10, 32); err == nil {
		refused.retryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(wait); err == nil {
		refused.retryAfter = at.Sub(now)
	}
	refused.retryAfter = min(max(refused.retryAfter, 0), time.Hour)
	return refused
}
