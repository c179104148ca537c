package slackapp

import (
	"encoding/json"
	"net/url"
)

// Manifest describes the app that a workspace makes for itself in Slack.
type Manifest struct {
	Display struct {
		Name string `json:"name"`
	} `json:"display_information"`
	Features struct {
		Bot struct {
			Name string `json:"display_name"`
		} `json:"bot_user"`
		Home struct {
			Messages bool `json:"messages_tab_enabled"`
			ReadOnly bool `json:"messages_tab_read_only_enabled"`
		} `json:"app_home"`
	} `json:"features"`
	OAuth struct {
		Scopes struct {
			Bot []string `json:"bot"`
		} `json:"scopes"`
	} `json:"oauth_config"`
	Settings struct {
		SocketMode    bool `json:"socket_mode_enabled"`
		Interactivity struct {
			Enabled bool `json:"is_enabled"`
		} `json:"interactivity"`
	} `json:"settings"`
}

// NewManifest is the same for every workspace.
func NewManifest() (m Manifest) {
	m.Display.Name, m.Features.Bot.Name = "Curfew", "curfew"
	m.Features.Home.Messages, m.Features.Home.ReadOnly = true, true
	m.OAuth.Scopes.Bot = []string{"chat:write", "im:write", "users:read", "users:read.email"}
	m.Settings.SocketMode, m.Settings.Interactivity.Enabled = true, true
	return m
}

// Link opens Slack's form for a new app, filled in.
func (m Manifest) Link() string {
	text, _ := json.Marshal(m) // it holds only text and switches
	return "https://api.slack.com/apps?" + url.Values{"new_app": {"1"}, "manifest_json": {string(text)}}.Encode()
}
