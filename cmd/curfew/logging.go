package main

import (
	"log/slog"
	"os"
)

// Logging is the settings of the commands that keep running. kong reads only exported embedded structs.
type Logging struct {
	LogLevel  slog.Level `env:"CURFEW_LOG_LEVEL" default:"info" group:"Logs" help:"debug, info, warn or error."`
	LogFormat string     `env:"CURFEW_LOG_FORMAT" default:"text" enum:"text,json" group:"Logs" help:"text or json."`
}

func (l Logging) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: l.LogLevel}
	if l.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
