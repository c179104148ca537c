package kubecluster

import (
	"bytes"
	"encoding/json"
	"os"
	"time"
)

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
- {level: None, users: ["system:apiserver", controllers]}
- {level: Metadata}
`

// Request is the cluster's own record of a request, written before it is handled.
type Request struct {
	AuditID    string
	Verb       string
	RequestURI string
	ReceivedAt time.Time `json:"requestReceivedTimestamp"`
	User       User
	// ImpersonatedUser and ResponseStatus are known once the answer has begun.
	ImpersonatedUser User
	ResponseStatus   struct{ Code int }
}

// User is an identity as the cluster saw it.
type User struct {
	Username string
	Groups   []string
}

// Requests returns, oldest first, the requests whose audit record mentions the text, such as a user,
// a namespace or an Audit-ID. The answer to one can reach its client just before the record is complete.
func (c *Cluster) Requests(mentioning string) ([]Request, error) {
	log, err := os.ReadFile(c.file("audit.log"))
	if err != nil {
		return nil, err
	}
	var requests []Request
	position := map[string]int{}
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		if !bytes.Contains(line, []byte(mentioning)) {
			continue
		}
		var stage Request
		if err := json.Unmarshal(line, &stage); err != nil {
			return nil, err
		}
		if i, seen := position[stage.AuditID]; seen {
			requests[i] = stage
		} else {
			position[stage.AuditID] = len(requests)
			requests = append(requests, stage)
		}
	}
	return requests, nil
}
