package recording_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/curfew/curfew/internal/audit"
	"github.com/curfew/curfew/internal/audit/recording"
	"github.com/curfew/curfew/internal/platform/actor"
	"github.com/curfew/curfew/internal/platform/fault"
	"github.com/curfew/curfew/internal/platform/paging"
	"github.com/curfew/curfew/internal/test/testkit/pgtest"
	"github.com/curfew/curfew/internal/test/testkit/world"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type studio struct {
	*world.World
	*recording.Service
	opened audit.Event
	cut    chan error
}

func begin(t *testing.T, mode recording.Mode, terminal bool) (*studio, *recording.Recorder) {
	t.Parallel()
	w := world.New(t)
	s := &studio{w, &recording.Service{DB: w.DB, Keys: w.Keys}, world.Call(w.Admin, w.Now, 101, audit.Details{}),
		make(chan error, 1)}
	return s, world.Must(s.Begin(w.Ctx, s.opened, mode, terminal, func(why error) { s.cut <- why }))
}

func (s *studio) end(r *recording.Recorder) *recording.Reader {
	s.Do(r.End(s.Ctx, s.opened.ShellEnded(s.Now, nil, "")))
	return world.Must(s.Open(s.Ctx, s.Admin, s.Now, s.opened.ID, true))
}

// cast joins the text of each kind of event.
func (s *studio) cast(tape *recording.Reader, raw bool) map[string]string {
	var file strings.Builder
	s.Do(tape.WriteCast(s.Ctx, &file, raw))
	texts := map[string]string{}
	for _, line := range slices.Collect(strings.Lines(file.String()))[1:] {
		var kind, text string
		var event [3]json.RawMessage
		s.Do(errors.Join(json.Unmarshal([]byte(line), &event),
			json.Unmarshal(event[1], &kind), json.Unmarshal(event[2], &text)))
		texts[kind] += text
	}
	return texts
}

func TestWhatWasShownPlaysBackAndCannotDriveATerminal(t *testing.T) {
	s, r := begin(t, recording.Output, true)
	const hostile = "\x1b]52;c;cm0gLXJm\a\x1b[6n"
	const shown = "$ cat añ\b\x1b[Kño\r\n" + hostile + "\x1b[31m✓ red\x1b[m\r\n"
	s.Do(errors.Join(r.Add(recording.Sized, []byte("40x5")), r.Add(recording.Typed, []byte("hunter2\r"))))
	for _, b := range []byte(shown) {
		s.Do(r.Add(recording.Shown, []byte{b}))
	}
	time.Sleep(200 * time.Millisecond)
	s.Do(r.Add(recording.Shown, []byte("\x1b[?1049h\x1b[3;5Hvim")))
	tape := s.end(r)

	safe, raw := s.cast(tape, false), s.cast(tape, true)
	if !strings.HasPrefix(raw["o"], shown) || safe["o"] != strings.Replace(raw["o"], hostile, "", 1) || raw["i"] != "" {
		t.Errorf("the casts are %q and %q", safe, raw)
	}
	lines, _, err := tape.Transcript(s.Ctx, 0)
	if s.Do(err); len(lines) != 4 || lines[0].Text != "$ cat año" || lines[1].Text != "✓ red" || !lines[2].FullScreen {
		t.Fatalf("the transcript is %+v", lines)
	}
	screens, more, err := tape.Screens(s.Ctx, lines[1].At, 5)
	if s.Do(err); more || len(screens) != 2 || len(screens[0].Rows) != 5 ||
		screens[0].Rows[1][0] != (recording.Run{Text: "✓ red", Style: recording.Style{Colour: 1}}) ||
		screens[1].Rows[2][0].Text != "    vim" || screens[1].Rows[0][0].Text != "" {
		t.Errorf("the screens are %+v", screens)
	}
	var stored []byte
	if s.Do(s.World.DB.QueryRow(s.Ctx, "SELECT data FROM recording_pieces").
		Scan(&stored)); bytes.Contains(stored, []byte("vim")) {
		t.Error("a piece is stored in the clear")
	}
	for _, stranger := range []actor.Actor{s.Person("ana", actor.Member), s.Workspace("other")} {
		_, err := s.Open(s.Ctx, stranger, s.Now, tape.ID, false)
		if listed := world.Must(s.List(s.Ctx, stranger, recording.Filter{}, paging.Request{})); len(listed.Items) > 0 ||
			!fault.Is(err, fault.NotFound) {
			t.Errorf("%s lists %v and opens with %v", stranger.Handle, listed, err)
		}
	}
}

func TestAPipeKeepsItsStartWithTheWholeLengthAndDigest(t *testing.T) {
	s, r := begin(t, recording.All, false)
	piped := bytes.Repeat([]byte("0123456789"), 300_000)
	for part := range slices.Chunk(piped, 32<<10) {
		s.Do(errors.Join(r.Add(recording.Typed, part), r.Add(recording.Shown, part)))
	}
	tape, sum := s.end(r), fmt.Sprintf("%x", sha256.Sum256(piped))
	cast := s.cast(tape, false)
	if cast["i"] != string(piped[:1<<20]) || cast["o"] != cast["i"] || !tape.Truncated || tape.CutShort ||
		tape.InputBytes != 3_000_000 || tape.InputSHA256 != sum || tape.OutputSHA256 != sum {
		t.Errorf("%d bytes are kept of %+v", len(cast["i"]), tape.Recording)
	}
}

func TestACastOfAPipeStartsEachLineAtTheLeft(t *testing.T) {
	s, r := begin(t, recording.Output, false)
	s.Do(errors.Join(r.Add(recording.Shown, []byte("a\nb\n")), r.Add(recording.Errors, []byte("c\n"))))
	tape := s.end(r)
	world.Equal(t, "the cast", s.cast(tape, false)["o"], "a\r\nb\r\nc\r\n")
	world.Equal(t, "the raw one", s.cast(tape, true)["o"], "a\nb\nc\n")
}

// leavingClient cancels its request when the first bytes reach it.
type leavingClient struct {
	leave    func()
	received int
}

func (c *leavingClient) Write(p []byte) (int, error) {
	c.leave()
	c.received += len(p)
	return len(p), nil
}

func TestReadingStopsAtTheNextStepOnceItIsCancelled(t *testing.T) {
	const step = 10_000
	s, r := begin(t, recording.Output, true)
	for range 10 {
		s.Do(r.Add(recording.Shown, bytes.Repeat([]byte("x"), step)))
	}
	ctx, cancel := context.WithCancel(s.Ctx)
	defer cancel()
	client := &leavingClient{leave: cancel}
	if err := s.end(r).WriteCast(ctx, client, true); !errors.Is(err, context.Canceled) || client.received > 2*step {
		t.Errorf("it wrote %d bytes: %v", client.received, err)
	}
}

func TestNoiseClosesATerminalRatherThanHideWhatFollows(t *testing.T) {
	s, r := begin(t, recording.Output, true)
	noise := make([]byte, 1<<20)
	for range 100 {
		s.Do(r.Add(recording.Shown, noise))
	}
	if err := r.Add(recording.Shown, []byte("x")); !errors.Is(err, recording.ErrFull) ||
		!errors.Is(<-s.cut, recording.ErrFull) || !s.end(r).Truncated {
		t.Errorf("a byte past the limit gave %v", err)
	}
}

func TestAShellIsCutWhenItsPiecesCannotBeStored(t *testing.T) {
	s, r := begin(t, recording.Output, true)
	world.Must(s.World.DB.Exec(s.Ctx, "ALTER TABLE recording_pieces ADD CHECK (false)"))
	s.Do(r.Add(recording.Shown, []byte("lost")))
	if why := <-s.cut; !errors.Is(why, recording.ErrNotStored) || r.Add(recording.Shown, []byte("x")) == nil ||
		!s.end(r).CutShort {
		t.Errorf("it was cut for %v", why)
	}
}

func TestTheRecordingOfADeadReplicaIsClosedAsCutShort(t *testing.T) {
	s, r := begin(t, recording.Output, true)
	s.Do(s.CloseAbandoned(s.Ctx))
	alive := s.Events(audit.ShellEnd)
	for range 3 { // the recorder still lives, so its heartbeat may come between the two
		world.Must(s.World.DB.Exec(s.Ctx, "UPDATE recordings SET seen_at = now() - interval '16 seconds'"))
		s.Do(s.CloseAbandoned(s.Ctx))
	}
	tape, ends := s.end(r), s.Events(audit.ShellEnd)
	if len(alive) != 0 || !tape.CutShort || !tape.Truncated || len(ends) != 1 || ends[0].Reason != recording.Abandoned {
		t.Errorf("%+v ended with %+v", tape.Recording, ends)
	}
}

func TestOutputWaitsOutAnOutageUpToABoundAndNoneOfItIsLost(t *testing.T) {
	s, r := begin(t, recording.Output, true)
	s.World.DB.Outage.Begin()
	var shown strings.Builder
	var text string
	var err error
	for err == nil && shown.Len() < 64<<20 {
		noise := make([]byte, 48<<10)
		_, _ = rand.Read(noise)
		text = base64.StdEncoding.EncodeToString(noise)
		shown.WriteString(text)
		err = r.Add(recording.Shown, []byte(text))
	}
	if !errors.Is(err, recording.ErrBacklog) || len(s.cut) != 1 || shown.Len() < 15<<20 {
		t.Fatalf("after %d bytes: %v", shown.Len(), err)
	}
	s.World.DB.Outage.End()
	tape := s.end(r)
	// The text that was refused is kept only if it met the bound itself, rather than the store of each second.
	if kept := s.cast(tape, true)["o"]; tape.CutShort || kept != shown.String() && kept+text != shown.String() {
		t.Errorf("the recording is not whole: %+v", tape.Recording)
	}
}
