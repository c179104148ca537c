//go:build unix

package embedded

import (
	"errors"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// owner is the user that PostgreSQL runs as: Curfew's own unless that is root, which PostgreSQL refuses.
type owner struct{ credential *syscall.Credential }

// prepareHome makes the directory private to the user that PostgreSQL will run as. Under root that is
// whoever owns it already, else postgres, else nobody.
func prepareHome(home string) (o owner, err error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return o, err
	}
	if os.Geteuid() == 0 {
		info, err := os.Stat(home)
		if err != nil {
			return o, err
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
			o.credential = &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
		} else {
			o.credential, err = unprivileged()
			if err != nil {
				return o, err
			}
		}
	}
	return o, errors.Join(o.take(home), os.Chmod(home, 0o700))
}

func unprivileged() (*syscall.Credential, error) {
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.ParseInt(u.Uid, 10, 64)
			gid, gidErr := strconv.ParseInt(u.Gid, 10, 64)
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
		}
	}
	return nil, errors.New(
		"PostgreSQL cannot run as root, and there is no user postgres or nobody: run Curfew as another user",
	)
}

func (o owner) take(dir string) error {
	if o.credential == nil {
		return nil
	}
	return os.Chown(dir, int(o.credential.Uid), int(o.credential.Gid))
}
