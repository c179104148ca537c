package mcp

import "testing"

func TestQuotedNumbersAndBooleansAreRead(t *testing.T) {
	type arguments struct {
		onObject
		Replicas int  `json:"replicas,omitempty"`
		DryRun   bool `json:"dry_run,omitempty"`
	}
	read := func(fields string) (arguments, error) {
		return readArguments[arguments](schemaOf[arguments](), []byte(`{"resource": "true", "name": "3", `+fields+`}`))
	}
	for _, fields := range []string{
		`"replicas": 3, "dry_run": true`, `"replicas": "3", "dry_run": "true"`, `"replicas": " 3.0", "dry_run": "True"`,
	} {
		if got, err := read(fields); err != nil || got.Replicas != 3 || !got.DryRun || got.Name != "3" {
			t.Errorf("%s gave %+v, %v", fields, got, err)
		}
	}
	for _, fields := range []string{
		`"replicas": "3.5"`, `"replicas": ""`, `"replicas": "null"`, `"replicas": "true"`, `"dry_run": "1"`,
		`"dry_run": "server"`,
	} {
		if got, err := read(fields); err == nil {
			t.Errorf("%s gave %+v", fields, got)
		}
	}
	if _, topK, err := searchArguments([]byte(`{"query": "disk", "top_k": "3"}`)); topK != 3 || err != nil {
		t.Errorf("top_k is %d, %v", topK, err)
	}
}
