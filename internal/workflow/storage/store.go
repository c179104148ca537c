// Package storage opens an install's database and key, and backs up, restores and re-keys them.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
)

// Config says where the data is. Every server-side command takes it.
type Config struct {
	DatabaseURL string `env:"CURFEW_DATABASE_URL" group:"Data" placeholder:"URL" help:"PostgreSQL 15 or newer. Without it Curfew runs its own in the data directory."`
	DataDir     string `env:"CURFEW_DATA_DIR" group:"Data" placeholder:"DIR" help:"For the embedded database and its key. Default: curfew in the user's data directory."`
	SecretKey   string `env:"CURFEW_SECRET_KEY" group:"Data" placeholder:"KEY" help:"32 bytes in base64 that seal stored credentials. Made for you with the embedded database."`
}

// Store is an open, migrated database and the key to its secrets.
type Store struct {
	DB        *postgres.DB
	Keys      *secret.Keyring
	Authority *install.Authority

	embedded *embedded.Server
	keyFile  string // where Keys came from, if not from a setting
}

// Attach opens the data for a command, whether or not a server is running on it.
func Attach(ctx context.Context, config Config) (*Store, error) {
	return open(ctx, config, embedded.Attach)
}

// Start opens the data for a server, which must be the only one on an embedded database.
func Start(ctx context.Context, config Config) (*Store, error) {
	return open(ctx, config, embedded.Start)
}

func open(
	ctx context.Context, config Config, run func(context.Context, string) (*embedded.Server, error),
) (_ *Store, err error) {
	s := &Store{}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	url, key := strings.TrimSpace(config.DatabaseURL), strings.TrimSpace(config.SecretKey)
	if key != "" || url != "" {
		s.Keys, err = secret.ParseKey(key)
		if err != nil {
			return nil, BadSetting("CURFEW_SECRET_KEY", err)
		}
	}
	source := "CURFEW_DATABASE_URL"
	if url == "" {
		source = "CURFEW_DATA_DIR"
		url, err = s.embed(ctx, config, run)
		if err != nil {
			return nil, BadSetting(source, err)
		}
	}
	if err := postgres.Migrate(ctx, url); err != nil {
		return nil, BadSetting(source, err)
	}
	s.DB, err = postgres.Open(ctx, url)
	if err != nil {
		return nil, BadSetting(source, err)
	}
	if s.Keys == nil {
		s.Keys, err = s.ownKey(ctx)
		if err != nil {
			return nil, err
		}
	}
	s.Authority, err = install.LoadAuthority(ctx, s.DB, s.Keys, time.Now())
	if errors.Is(err, secret.ErrWrongKey) {
		return nil, badKey(s.keyFile, err)
	}
	return s, err
}

// badKey names where the key came from: a file or, without one, the setting.
func badKey(file string, why error) error {
	if file == "" {
		return BadSetting("CURFEW_SECRET_KEY", why)
	}
	return fmt.Errorf("%s: %w; give the right key in CURFEW_SECRET_KEY", file, why)
}

func (s *Store) embed(
	ctx context.Context, config Config, run func(context.Context, string) (*embedded.Server, error),
) (string, error) {
	dir, err := config.dataDir()
	if err != nil {
		return "", err
	}
	s.embedded, err = run(ctx, dir)
	if err != nil {
		return "", err
	}
	if s.Keys == nil {
		s.keyFile = filepath.Join(dir, keyName)
	}
	return s.embedded.URL(), nil
}

// Close closes the pool, and stops PostgreSQL if this process started it.
func (s *Store) Close() error {
	if s.DB != nil {
		s.DB.Close()
	}
	if s.embedded != nil {
		return s.embedded.Stop()
	}
	return nil
}

func (c Config) dataDir() (string, error) {
	if dir := strings.TrimSpace(c.DataDir); dir != "" {
		return filepath.Abs(dir)
	}
	if base := os.Getenv("XDG_DATA_HOME"); base != "" {
		return filepath.Join(base, "curfew"), nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		base, err := os.UserConfigDir()
		return filepath.Join(base, "curfew"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "curfew"), err
}

// ownKey reads the data directory's key. It makes one only for a new database: beside one that has secrets, it
// would pass for their key. Linking lets only one of two racing processes make it.
func (s *Store) ownKey(ctx context.Context) (*secret.Keyring, error) {
	_, err := install.Opens(ctx, s.DB, nil)
	if errors.Is(err, install.ErrEmpty) {
		err = writeKey(s.keyFile, secret.NewKey(), os.Link)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return readKey(s.keyFile)
}

func readKey(file string) (*secret.Keyring, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, badKey(file, errors.New("the data needs its secret key, and there is no such file"))
	} else if err != nil {
		return nil, err
	}
	keys, err := secret.ParseKey(string(text))
	if err != nil {
		return nil, badKey(file, errors.New("that is not a secret key"))
	}
	return keys, nil
}

// writeKey has the key on the disk, whole, before place gives it its name.
func writeKey(path, key string, place func(draft, path string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".key")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(strings.TrimSpace(key) + "\n")
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err != nil {
		return err
	}
	return place(draft.Name(), path)
}

// BadSetting names the variable and its flag. It never repeats the value, which may be a secret.
func BadSetting(variable string, why error) error {
	flag := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(variable, "CURFEW_"), "_", "-"))
	return fmt.Errorf("%s (--%s): %w", variable, flag, why)
}
