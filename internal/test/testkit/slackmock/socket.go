package slackmock

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

type socket struct{ *websocket.Conn }

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	own := &socket{conn}
	if conn.WriteMessage(websocket.TextMessage, []byte(`{"type":"hello","num_connections":1}`)) != nil {
		return
	}
	s.mu.Lock()
	s.sockets = append(s.sockets, own)
	s.mu.Unlock()
	pinging, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		for conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(time.Second)) == nil {
			select {
			case <-time.After(5 * time.Second):
			case <-pinging.Done():
				return
			}
		}
	}()
	for {
		var ack struct {
			Envelope string `json:"envelope_id"`
			Payload  json.RawMessage
		}
		err := conn.ReadJSON(&ack)
		s.mu.Lock()
		if err != nil {
			s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == own })
			s.mu.Unlock()
			return
		}
		if waiting := s.acks[ack.Envelope]; waiting != nil {
			waiting <- string(ack.Payload)
			delete(s.acks, ack.Envelope)
		}
		s.mu.Unlock()
	}
}

// Sockets counts those that are open.
func (s *Server) Sockets() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets)
}

// interact gives a payload to each socket in turn, and gives what it was acknowledged with.
func (s *Server) interact(user, fields string) (string, error) {
	s.mu.Lock()
	if len(s.sockets) == 0 {
		s.mu.Unlock()
		return "", errors.New("no socket is open")
	}
	s.clicks++
	envelope, acknowledged := strconv.Itoa(s.clicks), make(chan string, 1)
	s.acks[envelope] = acknowledged
	err := s.sockets[s.clicks%len(s.sockets)].WriteMessage(websocket.TextMessage, fmt.Appendf(nil,
		`{"type":"interactive","envelope_id":%q,"payload":{"team":{"id":%q},"user":{"id":%q},"trigger_id":"%s.%s",%s}}`,
		envelope, TeamID, user, user, envelope, fields))
	s.mu.Unlock()
	if err != nil {
		return "", err
	}
	select {
	case payload := <-acknowledged:
		return payload, nil
	case <-time.After(3 * time.Second):
		return "", errors.New("it was not acknowledged within 3 s")
	}
}

// Click presses a message's button as a user or, given an option's text, chooses that from its menu.
func (s *Server) Click(user string, m Message, actionID, option string) error {
	for _, action := range m.Actions() {
		if action.ActionID != actionID {
			continue
		}
		chosen := fmt.Sprintf(`"value":%q`, action.Value)
		if at := slices.IndexFunc(action.Options, func(o Element) bool { return o.Text.Text == option }); at >= 0 {
			chosen = fmt.Sprintf(`"selected_option":{"value":%q}`, action.Options[at].Value)
		}
		_, err := s.interact(user, fmt.Sprintf(
			`"type":"block_actions","channel":{"id":%q},"container":{"message_ts":%q},`+
				`"actions":[{"block_id":"b","action_id":%q,%s}]`,
			channelID(m.To), m.TS, actionID, chosen))
		return err
	}
	return fmt.Errorf("the message has no %s", actionID)
}

// HasDialog reports whether a user has a form open.
func (s *Server) HasDialog(user string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dialogs[user].Blocks != nil
}

// Submit fills in a user's open form, field by field. The form closes unless it is answered with errors.
func (s *Server) Submit(user string, typed ...string) (problems string, err error) {
	s.mu.Lock()
	dialog := s.dialogs[user]
	s.mu.Unlock()
	var values []string
	for i, b := range dialog.Blocks[:min(len(dialog.Blocks), len(typed))] {
		value, _ := json.Marshal(typed[i]) // any text can be written
		values = append(values, fmt.Sprintf(`%[1]q:{%[1]q:{"value":%[2]s}}`, b.Element.ActionID, value))
	}
	problems, err = s.interact(user, fmt.Sprintf(
		`"type":"view_submission","view":{"private_metadata":%q,"state":{"values":{%s}}}`,
		dialog.Metadata, strings.Join(values, ",")))
	if err == nil && problems == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.dialogs, user)
	}
	return problems, err
}
