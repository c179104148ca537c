package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/curfew/curfew/handlers/server"
)

const drainTime = 15 * time.Second

type serve struct {
	server.Config `embed:""`
	Logging       `embed:""`
}

func (c *serve) Run(ctx context.Context) error {
	log := c.logger()
	running, err := server.Start(ctx, c.Config, log, time.Now)
	if err != nil {
		return err
	}
	log.Info("serving", "pages", running.URL(), "gateway", running.KubeURL(), "metrics", cmp.Or(running.MetricsURL, "off"))
	if running.SetupLink != "" {
		// On standard output, apart from the log.
		fmt.Printf("\nOpen this link to make your workspace. It works once:\n\n  %s\n\n", running.SetupLink)
	}
	select {
	case <-ctx.Done():
	case err = <-running.Failed():
	}
	log.Info("stopping")
	running.Drain()
	drain, cancel := context.WithTimeout(context.Background(), drainTime)
	defer cancel()
	return errors.Join(err, running.Stop(drain))
}
