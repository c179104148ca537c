package upstream_test

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/curfew/curfew/internal/kube/upstream"
)

func TestWhichCallsThroughANodesProxyRunACommand(t *testing.T) {
	const proxy = " /api/v1/nodes/one/proxy/"
	for call, want := range map[string]struct{ could, does bool }{
		"POST" + proxy + "run/apps/web/web":               {true, true},
		"POST" + proxy + "/exec/apps/web/web":             {true, true},
		"GET" + proxy + "exec/apps/web/web websocket":     {true, true},
		"GET" + proxy + "attach/apps/web/web SPDY/3.1":    {true, true},
		"POST /api/v1/proxy/nodes/one/run/apps/web/web":   {true, true},
		"GET" + proxy + "exec/apps/web/web":               {true, true},
		"HEAD" + proxy + "/attach/apps/web/web":           {true, true},
		"GET /api/v1/proxy/nodes/one/exec/apps/web/web":   {true, true},
		"GET /api/v1/nodes/exec/proxy/metrics":            {false, false},
		"GET /api/v1/nodes/exec/proxy":                    {false, false},
		"POST" + proxy + "checkpoint/apps/web/web":        {true, false},
		"GET" + proxy + "containerLogs/apps/web/run":      {false, false},
		"GET" + proxy + "metrics":                         {false, false},
		"POST /api/v1/namespaces/apps/pods/web/proxy/run": {false, false},
	} {
		words := strings.Fields(call)
		r := httptest.NewRequest(words[0], words[1], nil)
		if len(words) > 2 {
			r.Header.Set("Connection", "Upgrade")
			r.Header.Set("Upgrade", words[2])
		}
		if q := upstream.ReadRequest(r); q.ExecsViaNodeProxy() != want.could || q.KubeletShell() != want.does {
			t.Errorf("%s: could %t and does %t, want %+v", call, q.ExecsViaNodeProxy(), q.KubeletShell(), want)
		}
	}
}
