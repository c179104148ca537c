package webhook

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/platform/header"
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
	refused.retryAfter = min(header.RetryAfter(response.Header, now), time.Hour)
	return refused
}
