package main

import (
	"context"

	"github.com/curfew/curfew/internal/kube/connector"
)

type connect struct {
	connector.Config `embed:""`
	Logging          `embed:""`
}

func (c *connect) Run(ctx context.Context) error {
	running, err := connector.New(c.Config, c.logger())
	if err != nil {
		return err
	}
	abort, release := secondSignal()
	defer release()
	return running.Run(ctx, abort)
}
