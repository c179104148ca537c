package e2e

import (
	"net/http"
	"testing"
)

func TestRequestWaitsForTheDecision(t *testing.T) {
	t.Parallel()
	s := newKubeScene(t)
	l := newLaptop(t, "").as(s.curfew, s.ana)
	decide := func(verb, body string, args ...string) outcome {
		asking := l.start(l.curfew(append([]string{"request", "--wait", "-r", "An incident"}, args...)...))
		s.admin.Do(http.MethodPost, "/tenants/me/requests/"+asking.says(`/requests/(\S+)\n`)+"/"+verb, body).
			Want(http.StatusOK)
		return asking.end()
	}
	l.fails(l.curfew("request", "-r", "Why not"), "give --cluster, --role and --namespace")
	l.fails(l.curfew("request", "--extend", "-r", "Why not"), "no such grant")
	l.check(decide("approve", "{}", "--cluster", "Prod", "--role", "developer", "-n", s.pod.Namespace, "--json"),
		true, `"status": "approved"`, "Approved: you have developer")
	s.kubectl("get", "pods")
	l.check(decide("deny", `{"note":"Not today"}`, "--extend"), false, "wrote: Not today", "was denied")
	s.grant("viewer", "5h")
	l.fails(l.curfew("request", "--extend", "-r", "More"), "pick one grant")
	l.check(decide("approve", "{}", "--extend", "--role", "developer", "-d", "2h30m"), true, "Approved")
	l.works(l.curfew("status"), "3 h")
}
