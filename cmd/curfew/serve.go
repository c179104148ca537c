package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/curfew/curfew/handlers/server"
)

const stopTime = 15 * time.Second

type serve struct {
	server.Config `embed:""`
	Logging       `embed:""`
}

func (c *serve) Run(ctx context.Context) error {
	log := c.logger()
	abort, release := secondSignal()
	defer release()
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
	running.Drain(abort)
	stopping, cancel := context.WithTimeout(context.Background(), stopTime)
	defer cancel()
	return errors.Join(err, running.Stop(stopping))
}

// secondSignal gives a context that ends at the second interrupt or SIGTERM, which cuts a drain short. A third ends the
// process at once.
func secondSignal() (ctx context.Context, release func()) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		defer signal.Stop(signals)
		for range 2 {
			select {
			case <-signals:
			case <-ctx.Done():
			}
		}
	}()
	return ctx, cancel
}
