package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestSeveralFilesAreAllReadAndAMistakeNamesItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.yaml": "bots:\r\n  - name: a", "utf16.yaml": "\xff\xfe{\x00}\x00\n\x00",
		"c.yaml": "\ufeffgroups: []\n", "empty.yaml": "\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := readConfigFiles([]string{"a.yaml", "utf16.yaml", "c.yaml"})
	if want := "bots:\r\n  - name: a\n---\n{}\n\n---\ngroups: []\n"; string(files.text) != want || err != nil {
		t.Errorf("got %q, %v", files.text, err)
	}
	for field, want := range map[string]string{
		"line 2 (name)": "a.yaml, line 2 (name)", "line 4": "utf16.yaml, line 1", "line 7": "c.yaml, line 1",
	} {
		if got := files.locate(field); got != want {
			t.Errorf("%s is %q, want %q", field, got, want)
		}
	}
	_, err = readConfigFiles([]string{"a.yaml", "empty.yaml"})
	if !strings.Contains(fmt.Sprint(err), "empty.yaml is empty") {
		t.Errorf("an empty file gave %v", err)
	}
}
