// Command image packs Curfew's Linux binaries into an OCI image, with no Docker daemon. `make image` runs it.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

type options struct {
	Binary  map[string]string `required:"" placeholder:"ARCH=FILE" help:"A static binary for each architecture."`
	File    map[string]string `placeholder:"NAME=FILE" help:"Another program to put beside curfew."`
	Version string            `required:""`
	Archive string            `required:"" placeholder:"FILE" help:"Where to write the OCI archive."`
	Push    string            `placeholder:"IMAGE" help:"Also push it under this name, with the credentials of docker login."`
}

func main() {
	var o options
	kong.Parse(&o).FatalIfErrorf(o.build())
}

func (o options) build() error {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, arch := range slices.Sorted(maps.Keys(o.Binary)) {
		image, err := o.image(arch)
		if err != nil {
			return fmt.Errorf("pack the image for %s: %w", arch, err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	if err := o.write(index); err != nil {
		return fmt.Errorf("write %s: %w", o.Archive, err)
	}
	fmt.Println(o.Archive)
	if o.Push == "" {
		return nil
	}
	target, err := name.ParseReference(o.Push)
	if err == nil {
		err = remote.WriteIndex(target, index, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	if err != nil {
		return fmt.Errorf("push %s: %w", o.Push, err)
	}
	fmt.Println(target)
	return nil
}

// image has what deploy/Dockerfile's has. It carries no time, so the same binary gives the same digest.
func (o options) image(arch string) (v1.Image, error) {
	files, err := rootFiles(o.Binary[arch], o.File)
	if err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(files)), nil
	}, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User: "65532:65532", Entrypoint: []string{"/usr/local/bin/curfew"}, Cmd: []string{"serve"},
			Env:          []string{"PATH=/usr/local/bin", "CURFEW_LISTEN=:8080", "CURFEW_KUBE_LISTEN=:8443"},
			ExposedPorts: map[string]struct{}{"8080/tcp": {}, "8443/tcp": {}},
			Labels:       map[string]string{"org.opencontainers.image.version": o.Version},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func rootFiles(binary string, others map[string]string) ([]byte, error) {
	program, err := os.ReadFile(binary)
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil { // a PEM file cannot say that a root is trusted only in part
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	var packed bytes.Buffer
	files := tar.NewWriter(&packed)
	add := func(name string, mode int64, content []byte) {
		err = errors.Join(err, files.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}))
		_, _ = files.Write(content) // the next call reports a failure
	}
	for _, dir := range []string{"etc/", "etc/ssl/", "etc/ssl/certs/", "usr/", "usr/local/", "usr/local/bin/"} {
		add(dir, 0o755, nil)
	}
	add("tmp/", 0o1777, nil)
	add("etc/ssl/certs/ca-certificates.crt", 0o644, roots)
	add("usr/local/bin/curfew", 0o755, program)
	for _, name := range slices.Sorted(maps.Keys(others)) {
		other, readErr := os.ReadFile(others[name])
		err = errors.Join(err, readErr)
		add("usr/local/bin/"+name, 0o755, other)
	}
	err = errors.Join(err, files.Close())
	return packed.Bytes(), err
}

func (o options) write(index v1.ImageIndex) error {
	dir, err := os.MkdirTemp("", "curfew-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	named := v1.Descriptor{Annotations: map[string]string{
		"org.opencontainers.image.ref.name": o.Version,
		// A kubelet cannot start a container from an imported image whose name has no host.
		"io.containerd.image.name": "localhost/curfew:" + o.Version,
	}}
	if _, err := layout.Write(dir,
		mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: index, Descriptor: named})); err != nil {
		return err
	}
	file, err := os.Create(o.Archive)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close())
}
