package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/curfew/curfew/internal/workflow/storage"
)

type backup struct {
	File    string         `arg:"" type:"path" predictor:"file" help:"The file to write. Only an earlier backup is replaced."`
	Storage storage.Config `embed:""`
}

func (c *backup) Run(ctx context.Context) error {
	key, err := storage.Backup(ctx, c.Storage, c.File)
	if err != nil {
		return err
	}
	where := "The key is in " + key
	if key == "" {
		where = "This command does not have that key. Look in the CURFEW_SECRET_KEY that the server runs with"
	}
	_, err = fmt.Printf("Wrote %s. Restoring it needs the secret key, which it does not hold.\n%s: keep a copy, "+
		"apart from the backup.\n", c.File, where)
	return err
}

type restore struct {
	File    string         `arg:"" type:"existingfile" predictor:"file" help:"A file that backup wrote."`
	AsItWas bool           `help:"Also bring back the access that was revoked, disabled or ended since the backup."`
	Storage storage.Config `embed:""`
}

func (c *restore) Run(ctx context.Context) error {
	done, err := storage.Restore(ctx, c.Storage, c.File, c.AsItWas, time.Now())
	if err != nil {
		return err
	}
	if done.Replaced != "" {
		fmt.Fprintf(os.Stderr, "The data that it replaced is saved in %s.\n", done.Replaced)
	}
	access := "is back: revoke it again"
	if done.KeptEnded {
		access = "stays revoked"
	}
	_, err = fmt.Printf("Restored %s. Access that was revoked since that backup %s.\n", c.File, access)
	return err
}

type rotateKey struct {
	Storage storage.Config `embed:""`
}

func (c *rotateKey) Run(ctx context.Context) error {
	resealed, oldKey, err := storage.RotateKey(ctx, c.Storage, time.Now())
	if err != nil {
		return err
	}
	next := "Remove the old one from CURFEW_SECRET_KEY, and keep it for earlier backups."
	if oldKey != "" {
		next = "The old one, which earlier backups need, is in " + oldKey + "."
	}
	_, err = fmt.Printf("Secrets sealed under the new key: %d. %s\n", resealed, next)
	return err
}
