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

// Horizon is how far back a workspace's evidence goes. Retention may have removed what is older.
type Horizon struct{ Events, Recordings time.Time }

// head is what a seal says of the chain up to it.
type head struct {
	number, size int64
	hash         []byte
	sealedAt     time.Time
	latest       time.Time // of all the events so far
	Horizon
}

// The first three lines are those of a transparency log's checkpoint.
const headFormat = "%s\n%d\n%s\nseal %d\nsealed-at %s\nlatest-event %s\nevents-from %s\nrecordings-from %s\n"

// key signs one workspace's seals. It is random and kept under the secret key, so rotating that changes no signature.
type key struct {
	note.Signer
	verifier note.Verifier
}

func keyLabel(tenantID uuid.UUID) string { return "audit signer " + tenantID.String() }

func newKey(keys *secret.Keyring, tenantID uuid.UUID) (sealed []byte, err error) {
	private, public, err := note.GenerateKey(rand.Reader, "curfew/"+tenantID.String())
	return keys.Seal(keyLabel(tenantID), []byte(private+" "+public)), err
}

func openKey(keys *secret.Keyring, tenantID uuid.UUID, sealed []byte) (k key, err error) {
	plain, err := keys.Open(keyLabel(tenantID), sealed)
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
	signed, err := note.Sign(&note.Note{Text: fmt.Sprintf(headFormat,
		k.Name(), h.size, base64.StdEncoding.EncodeToString(h.hash), h.number,
		stamp(h.sealedAt), stamp(h.latest), stamp(h.Events), stamp(h.Recordings),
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
	return h, err
}
