package seal

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/note"

	"github.com/curfew/curfew/internal/platform/secret"
)

// head is what a seal says of the chain up to it.
type head struct {
	number, size int64
	hash         []byte
	sealedAt     time.Time
	latest       time.Time // of all the events so far
	Horizon
	retentions Retentions // zero in a seal from before they were signed
}

// The first three lines are those of a transparency log's checkpoint.
const headFormat = "%s\n%d\n%s\nseal %d\nsealed-at %s\nlatest-event %s\nevents-from %s\nrecordings-from %s\n"

// retentionFormat is the last line. For events and then recordings it gives the days, and those held until a time.
const retentionFormat = "retention %d %d %s %d %d %s\n"

// key signs one workspace's seals. It is random and kept under the secret key, so rotating that changes no signature.
type key struct {
	note.Signer
	verifier note.Verifier
}

func keyLabel(tenantID uuid.UUID) string { return "audit signer " + tenantID.String() }

func newKey(keys *secret.Keyring, tenantID uuid.UUID) (sealed []byte, err error) {
	private, public, err := note.GenerateKey(rand.Reader, "curfew/"+tenantID.String())
	return keys.Encrypt(keyLabel(tenantID), []byte(private+" "+public)), err
}

func openKey(keys *secret.Keyring, tenantID uuid.UUID, sealed []byte) (k key, err error) {
	plain, err := keys.Decrypt(keyLabel(tenantID), sealed)
	private, public, _ := strings.Cut(string(plain), " ")
	if err == nil {
		k.Signer, err = note.NewSigner(private)
	}
	if err == nil {
		k.verifier, err = note.NewVerifier(public)
	}
	if err != nil {
		return k, fmt.Errorf("open the key that signs the audit: %w", err)
	}
	return k, nil
}

func (k key) sign(h head) (string, error) {
	stamp := func(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
	events, recordings := h.retentions.Events, h.retentions.Recordings
	signed, err := note.Sign(&note.Note{Text: fmt.Sprintf(headFormat+retentionFormat,
		k.Name(), h.size, base64.StdEncoding.EncodeToString(h.hash), h.number,
		stamp(h.sealedAt), stamp(h.latest), stamp(h.Events), stamp(h.Recordings),
		events.Days, events.HeldDays, stamp(events.HeldUntil),
		recordings.Days, recordings.HeldDays, stamp(recordings.HeldUntil),
	)}, k.Signer)
	return string(signed), err
}

// open reads a head, if this key signed it.
func (k key) open(signed string) (h head, err error) {
	opened, err := note.Open([]byte(signed), note.VerifierList(k.verifier))
	if err != nil {
		return h, fmt.Errorf("open a seal: %w", err)
	}
	var origin, hash string
	var stamps [4]string
	_, err = fmt.Sscanf(opened.Text, headFormat,
		&origin, &h.size, &hash, &h.number, &stamps[0], &stamps[1], &stamps[2], &stamps[3])
	for i, t := range []*time.Time{&h.sealedAt, &h.latest, &h.Events, &h.Recordings} {
		err = errors.Join(err, t.UnmarshalText([]byte(stamps[i])))
	}
	if err == nil {
		h.hash, err = base64.StdEncoding.DecodeString(hash)
	}
	if start := strings.Index(opened.Text, "\nretention "); start >= 0 && err == nil {
		h.retentions, err = readRetentions(opened.Text[start+1:])
	}
	return h, err
}

func readRetentions(line string) (r Retentions, err error) {
	var eventsUntil, recordingsUntil []byte
	_, err = fmt.Sscanf(line, retentionFormat,
		&r.Events.Days, &r.Events.HeldDays, &eventsUntil, &r.Recordings.Days, &r.Recordings.HeldDays, &recordingsUntil)
	err = errors.Join(err,
		r.Events.HeldUntil.UnmarshalText(eventsUntil), r.Recordings.HeldUntil.UnmarshalText(recordingsUntil))
	return r, err
}
