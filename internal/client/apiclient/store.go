package apiclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	signInSuffix = ".json"
	lockPatience = 2 * time.Minute
)

// SignIn is what this machine keeps of one workspace on one server.
type SignIn struct {
	Server       *Server           `json:"server"`
	Tenant       string            `json:"tenant"`
	Account      string            `json:"account"`
	RefreshToken string            `json:"refresh_token"`
	API          Cached            `json:"api"`
	Clusters     map[string]Cached `json:"clusters,omitempty"` // by name
}

// Cached is a short token. Its end is by this machine's clock.
type Cached struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Store is a directory with a file for each sign-in, so that one server's silence holds up no other's.
type Store struct{ Dir string }

// UserStore is the one in the user's config directory.
func UserStore() (Store, error) {
	dir, err := os.UserConfigDir()
	return Store{filepath.Join(dir, "curfew")}, err
}

func (s Store) path(a Address) string {
	return filepath.Join(s.Dir, url.QueryEscape(a.Tenant)+"@"+url.QueryEscape(a.URL)+signInSuffix)
}

// List names the sign-ins that match: an empty field of the filter matches any.
func (s Store) List(filter Address) (found []Address, err error) {
	files, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		name, ours := strings.CutSuffix(file.Name(), signInSuffix)
		name, _ = url.QueryUnescape(name)
		tenant, server, complete := strings.Cut(name, "@")
		if ours && complete && (filter.URL == "" || filter.URL == server) &&
			(filter.Tenant == "" || filter.Tenant == tenant) {
			found = append(found, Address{server, tenant})
		}
	}
	return found, err
}

// Read needs no lock, because a file is replaced whole.
func (s Store) Read(a Address) (in SignIn, err error) {
	text, err := os.ReadFile(s.path(a))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return in, err
	}
	if json.Unmarshal(text, &in) != nil || in.Server == nil {
		return SignIn{}, SignedOut(a, "you are not signed in")
	}
	return in, nil
}

// Save stores a new sign-in, in place of any for the same workspace.
func (s Store) Save(ctx context.Context, in SignIn) error {
	return s.locked(ctx, in.address(), func() error { return s.write(in) })
}

// Forget deletes a sign-in. The lock's file stays: another process may be waiting on it.
func (s Store) Forget(ctx context.Context, a Address) error {
	return s.locked(ctx, a, func() error { return os.Remove(s.path(a)) })
}

func (s Store) locked(ctx context.Context, a Address, do func() error) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(s.path(a) + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("wait for another curfew to finish with %s: %w", lock.Path(), err)
	}
	return errors.Join(do(), lock.Unlock())
}

// write needs the lock.
func (s Store) write(in SignIn) error {
	file, err := os.CreateTemp(s.Dir, "writing-") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(in), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.path(in.address()))
}

func (in SignIn) address() Address { return Address{in.Server.URL, in.Tenant} }
