package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os/exec"
	"strings"
)

// FindOathtool takes oathtool from PATH, else from apt.
func FindOathtool(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "oathtool", "oathtool")
}

// FindPgBouncer does the same for pgbouncer.
func FindPgBouncer(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "pgbouncer", "pgbouncer")
}

// FindShell does the same for bash, zsh or busybox.
func FindShell(ctx context.Context, name string) (string, error) {
	return fromPathOrApt(ctx, name, name)
}

// fromPathOrApt needs root to install. It also looks where Debian puts servers, which may not be on PATH.
func fromPathOrApt(ctx context.Context, program, debianPackage string) (string, error) {
	look := func() string { return cmp.Or(find("", program), find("/usr/sbin", program)) }
	if look() == "" {
		if _, err := install(ctx, program+"-apt", func(string) error { return fromApt(ctx, debianPackage) }); err != nil {
			return "", fmt.Errorf("put %s on PATH: %w", program, err)
		}
	}
	return exec.LookPath(cmp.Or(look(), program))
}

// FindQEMU does the same for the emulator of an amd64 machine.
func FindQEMU(ctx context.Context) (string, error) {
	return fromPathOrApt(ctx, "qemu-system-x86_64", "qemu-system-x86")
}

// UnpackDebian gives a directory with the files of Debian's cloud kernel and of some packages. It installs none.
func UnpackDebian(ctx context.Context, packages ...string) (string, error) {
	list := strings.Join(packages, " ")
	return install(ctx, fmt.Sprintf("debian-files-%.4x", sha256.Sum256([]byte(list))), func(dir string) error {
		return run(ctx, []string{"DIR=" + dir}, "sh", "-ec", `mkdir -p "$DIR/debs"; cd "$DIR/debs"; apt-get update -qq
			kernel=$(apt-cache depends linux-image-cloud-amd64 | sed -n 's/^ *Depends: //p')
			apt-get download -qq $kernel `+list+`
			for deb in *.deb; do dpkg-deb -x "$deb" ..; done; cd ..; rm -r debs`)
	})
}
