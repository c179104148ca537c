package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
)

const keyName = "secret.key"

// embeddedDir is the data directory, for work that an external database's own tools do.
func (c Config) embeddedDir(tool string) (string, error) {
	if strings.TrimSpace(c.DatabaseURL) != "" {
		return "", BadSetting("CURFEW_DATABASE_URL",
			fmt.Errorf("this command is for the embedded database; use %s on an external one", tool))
	}
	return c.dataDir()
}

func hasDatabase(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "postgres", "data"))
	return err == nil
}

// MustHaveData is for a command that would otherwise make an empty database in a mistaken directory, and work on that.
func (c Config) MustHaveData() error {
	if strings.TrimSpace(c.DatabaseURL) != "" {
		return nil
	}
	dir, err := c.dataDir()
	if err == nil && !hasDatabase(dir) {
		err = BadSetting("CURFEW_DATA_DIR",
			fmt.Errorf("there is no database in %s; run this as the server's user, with its settings", dir))
	}
	return err
}

// key is the setting's or, without one, that in the data directory's file, which it then names.
func (c Config) key(dir string) (keys *secret.Keyring, file string, err error) {
	if strings.TrimSpace(c.SecretKey) == "" {
		file = filepath.Join(dir, keyName)
		keys, err = readKey(file)
	} else {
		keys, err = secret.ParseKey(c.SecretKey)
		if err != nil {
			err = badKey("", err)
		}
	}
	return keys, file, err
}

func opens(ctx context.Context, url string, keys *secret.Keyring) (bool, error) {
	db, err := postgres.Open(ctx, url)
	if err != nil {
		return false, err
	}
	defer db.Close()
	return install.Opens(ctx, db, keys)
}

// Backup writes the embedded database to path, beside a running server or not. It says where the key that
// opens it is, or "" if this command has no such key.
func Backup(ctx context.Context, config Config, path string) (keyPlace string, err error) {
	dir, err := config.embeddedDir("pg_dump")
	if err != nil {
		return "", err
	}
	if err := config.MustHaveData(); err != nil {
		return "", err
	}
	// It does not migrate, so a new release can back up before its first start.
	database, err := embedded.Attach(ctx, dir)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, database.Stop()) }()
	keys, file, _ := config.key(dir) // a backup needs none
	if right, err := opens(ctx, database.URL(), keys); err != nil {
		return "", err
	} else if right {
		keyPlace = cmp.Or(file, "CURFEW_SECRET_KEY")
	}
	return keyPlace, database.Dump(ctx, path)
}

// Restored says what a restore did.
type Restored struct {
	Replaced  string // where the data that it replaced is saved, if there was any
	KeptEnded bool   // access that had ended in that data stays ended
}

// Restore replaces the embedded database with a backup that the key opens. The server must be stopped. Unless asItWas
// is set, access that has been taken away since the backup does not come back.
func Restore(
	ctx context.Context, config Config, path string, asItWas bool, now time.Time,
) (done Restored, err error) {
	dir, err := config.embeddedDir("pg_restore")
	if err != nil {
		return done, err
	}
	keys, file, err := config.key(dir)
	if err != nil {
		return done, err
	}
	if hasDatabase(dir) {
		done.Replaced = filepath.Join(dir, now.UTC().Format("replaced-20060102-150405.dump"))
	}
	database, err := embedded.Start(ctx, dir)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, database.Stop()) }()
	err = database.Restore(ctx, path, func(url string) error {
		if right, err := opens(ctx, url, keys); err != nil {
			return err
		} else if !right {
			return badKey(file, secret.ErrWrongKey)
		}
		if err := postgres.Migrate(ctx, url); err != nil || done.Replaced == "" {
			return err
		}
		if !asItWas {
			done.KeptEnded, err = KeepEnded(ctx, url, database.URL(), keys, now)
			if err != nil {
				return fmt.Errorf("keep what has ended since the backup (--as-it-was leaves that out): %w", err)
			}
		}
		return database.Dump(ctx, done.Replaced)
	})
	if err != nil {
		return Restored{}, fmt.Errorf("%s was not restored, and nothing has changed: %w", path, err)
	}
	return done, nil
}
