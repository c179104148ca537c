package storage

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/curfew/curfew/internal/platform/install"
	"github.com/curfew/curfew/internal/platform/postgres/embedded"
	"github.com/curfew/curfew/internal/platform/secret"
)

// RotateKey seals every stored secret under the first key of CURFEW_SECRET_KEY. Where the key is the
// data directory's own, it first makes a new one, for which the server must be stopped, and says where
// it kept the old.
func RotateKey(ctx context.Context, config Config, now time.Time) (resealed int, oldKey string, err error) {
	if err := config.MustHaveData(); err != nil {
		return 0, "", err
	}
	if config.SecretKey != "" || config.DatabaseURL != "" {
		store, err := Attach(ctx, config)
		if err != nil {
			return 0, "", err
		}
		if len(store.Keys.OlderIDs()) == 0 {
			err = BadSetting("CURFEW_SECRET_KEY", errors.New("give the new key, a comma and the old key"))
		} else {
			resealed, err = install.Reencrypt(ctx, store.DB, store.Keys)
		}
		return resealed, "", errors.Join(err, store.Close())
	}
	store, err := open(ctx, config, embedded.Start)
	if err != nil {
		return 0, "", err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	old, err := os.ReadFile(store.keyFile)
	if err != nil {
		return 0, "", err
	}
	fresh, oldKey := secret.NewKey(), store.keyFile+now.UTC().Format(".until-20060102-150405")
	// While the file holds both, a crash at any point leaves everything readable.
	both := fresh + "," + string(old)
	keys, err := secret.ParseKey(both)
	if err == nil {
		err = errors.Join(writeKey(oldKey, string(old), os.Rename), writeKey(store.keyFile, both, os.Rename))
	}
	if err == nil {
		resealed, err = install.Reencrypt(ctx, store.DB, keys)
	}
	if err != nil {
		return 0, "", err
	}
	return resealed, oldKey, writeKey(store.keyFile, fresh, os.Rename)
}
