package e2e

import (
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/test/testkit/harness"
)

// BenchmarkCredentialPlugin takes turns between kubectl with a token in its kubeconfig, kubectl with
// `curfew token`, and that command alone, and reports the medians. Processor time is the one that a busy
// machine distorts least.
func BenchmarkCredentialPlugin(b *testing.B) {
	curfew := harness.Start(b)
	admin := curfew.Workspace("acme")
	admin.AddCluster("prod", sharedCluster(b).Kubeconfig())
	plugin := newLaptop(b, "")
	plugin.login(admin, curfew.URL())
	static := plugin.with("KUBECONFIG=" + admin.Kubeconfig())
	plugin.works(plugin.curfew("token"))
	took := func(cmd *exec.Cmd) float64 {
		began := time.Now()
		plugin.works(cmd)
		return time.Since(began).Seconds() * 1000
	}
	var without, with, alone, processor []float64
	for b.Loop() {
		without = append(without, took(static.kubectl("get", "--raw", "/version")))
		with = append(with, took(plugin.kubectl("get", "--raw", "/version")))
		token := plugin.curfew(plugin.config().AuthInfos["curfew-prod@acme.127.0.0.1"].Exec.Args...)
		alone = append(alone, took(token))
		processor = append(processor, (token.ProcessState.UserTime()+token.ProcessState.SystemTime()).Seconds()*1000)
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	b.ReportMetric(median(without), "kubectl-ms")
	b.ReportMetric(median(with)-median(without), "added-ms")
	b.ReportMetric(median(alone), "token-ms")
	b.ReportMetric(median(processor), "token-cpu-ms")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkPrompt reports the medians of `curfew status --short` for someone who is signed in and has a grant.
func BenchmarkPrompt(b *testing.B) {
	curfew := harness.Start(b)
	admin := curfew.Workspace("acme")
	admin.AddCluster("prod", sharedCluster(b).Kubeconfig())
	admin.Grant(admin, "prod", "viewer", "default", "8h")
	l := newLaptop(b, "")
	l.login(admin, curfew.URL())
	var clock, processor []time.Duration
	for b.Loop() {
		prompt := l.curfew("status", "--short")
		began := time.Now()
		l.works(prompt, "prod ")
		clock = append(clock, time.Since(began))
		processor = append(processor, prompt.ProcessState.UserTime()+prompt.ProcessState.SystemTime())
	}
	for unit, all := range map[string][]time.Duration{"ms": clock, "cpu-ms": processor} {
		b.ReportMetric(slices.Sorted(slices.Values(all))[len(all)/2].Seconds()*1000, unit)
	}
	b.ReportMetric(0, "ns/op")
}
