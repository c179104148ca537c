//go:build image

package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

var into = flag.String("into", "", "a directory in which to leave the image's root and its config.json")

func TestAPushedImageIsValidAndCanBePulled(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer store.Close()
	target, err := name.ParseReference(strings.TrimPrefix(store.URL, "http://") + "/curfew:test")
	must(err)
	build := exec.Command("make", "-C", "../..", "image", "VERSION=test", "PUSH="+target.String())
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	index, err := remote.Index(target)
	must(err)
	must(validate.Index(index))
	image, err := remote.Image(target, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	must(err)
	file, err := image.ConfigFile()
	must(err)

	dir := *into
	if dir == "" {
		dir = t.TempDir()
	}
	config, err := json.Marshal(file.Config)
	must(err)
	must(os.WriteFile(filepath.Join(dir, "config.json"), config, 0o600))
	must(os.Mkdir(filepath.Join(dir, "root"), 0o755))
	unpack := exec.Command("tar", "-x", "-C", filepath.Join(dir, "root"))
	unpack.Stdin = mutate.Extract(image)
	must(unpack.Run())
}
