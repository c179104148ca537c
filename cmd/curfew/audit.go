package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/curfew/curfew/internal/audit/seal"
	"github.com/curfew/curfew/internal/identity/tenant"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/workflow/storage"
)

type verifyAudit struct {
	Tenant     string         `required:"" placeholder:"SLUG" help:"The workspace."`
	Checkpoint string         `placeholder:"FILE" type:"existingfile" predictor:"file" help:"One kept elsewhere."`
	Storage    storage.Config `embed:""`
}

func (verifyAudit) Help() string {
	return "Example:\n\n\tcurfew audit verify --tenant acme --checkpoint monday.txt"
}

func (c *verifyAudit) Run(ctx context.Context) (err error) {
	var checkpoint string
	if c.Checkpoint != "" {
		file, err := os.ReadFile(c.Checkpoint)
		if err == nil {
			checkpoint, err = seal.ReadCheckpoint(file)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.Checkpoint, err)
		}
	}
	if err := c.Storage.MustHaveData(); err != nil {
		return err
	}
	store, err := storage.Attach(ctx, c.Storage)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	workspace, err := tenant.LoadBySlug(ctx, store.DB, c.Tenant)
	if fault.Is(err, fault.NotFound) || strings.TrimSpace(c.Tenant) == "" {
		return fmt.Errorf("there is no workspace %q", c.Tenant)
	} else if err != nil {
		return err
	}
	seals, began := &seal.Service{DB: store.DB, Keys: store.Keys, Now: time.Now}, time.Now()
	report, outcome := seals.Verify(ctx, workspace.ID, checkpoint)
	if _, differs := errors.AsType[*seal.Finding](outcome); differs || outcome == nil {
		// A user who may only read the database can verify too.
		if err := seals.Note(ctx, workspace.ID, began, checkpoint != "", outcome); err != nil {
			fmt.Fprintln(os.Stderr, "The outcome could not be kept for the audit page:", err)
		}
	}
	if outcome != nil {
		return outcome
	}
	lines := []string{fmt.Sprintf("The audit of %s verifies. Sealed events: %d. Recordings: %d.",
		workspace.Slug, report.Events, report.Recordings)}
	note := func(holds bool, line string) {
		if holds {
			lines = append(lines, line)
		}
	}
	note(report.Waiting > 0, fmt.Sprintf("Events that still wait for their seal: %d.", report.Waiting))
	note(report.Earlier > 0, fmt.Sprintf("Events from before the upgrade, sealed as they were found: %d.", report.Earlier))
	note(report.Late > 0, fmt.Sprintf("Events that were sealed over an hour after their time: %d.", report.Late))
	note(!report.Horizon.Events.IsZero(),
		"Retention has removed the events before "+report.Horizon.Events.Format(time.RFC3339)+".")
	note(report.CheckpointExpired, "Retention has removed the checkpoint's seal too, so give a newer one.")
	note(checkpoint == "", "Only --checkpoint can show that the newest events were not removed with their seals.")
	_, err = fmt.Println(strings.Join(lines, "\n"))
	return err
}
