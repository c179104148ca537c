// Package secret seals stored credentials, hashes passwords and makes random tokens.
package secret

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
)

const (
	keySize    = 32
	keyIDSize  = 4
	headerSize = keyIDSize + sha256.Size
)

// ErrWrongKey means that a value was sealed under another secret key.
var ErrWrongKey = errors.New("the stored secrets were sealed under another secret key")

// Keyring holds the install's secret key and, during a rotation, others that only open.
//
// A sealed value is the key's id, the SHA-256 of its label, a nonce and AES-GCM's output. As it carries
// that digest, it can be sealed again without knowing what it is.
type Keyring struct{ keys []key }

type key struct {
	raw, id []byte
	aead    cipher.AEAD
}

// NewKey makes a secret key in the form that ParseKey takes.
func NewKey() string {
	raw := make([]byte, keySize)
	rand.Read(raw)
	return base64.StdEncoding.EncodeToString(raw)
}

// ParseKey reads 32 bytes in base64, or several such keys between commas. The first one seals.
func ParseKey(text string) (*Keyring, error) {
	ring := &Keyring{}
	for entry := range strings.SplitSeq(text, ",") {
		raw, err := base64.StdEncoding.DecodeString(strings.TrimSpace(entry))
		if err != nil || len(raw) != keySize {
			return nil, errors.New("must be 32 bytes in base64; make one with: openssl rand -base64 32")
		}
		block, err := aes.NewCipher(derive(raw, "sealing"))
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		ring.keys = append(ring.keys, key{raw, derive(raw, "key id")[:keyIDSize], aead})
	}
	return ring, nil
}

// Derive gives a 32-byte key for one purpose, such as signing cookies.
func (k *Keyring) Derive(purpose string) []byte { return derive(k.keys[0].raw, purpose) }

func derive(raw []byte, purpose string) []byte {
	mac := hmac.New(sha256.New, raw)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Encrypt encrypts plain. It opens only under the same label, which should name the row that holds it,
// so that a value copied to another row is useless.
func (k *Keyring) Encrypt(label string, plain []byte) []byte { return k.encrypt(digest(label), plain) }

// Decrypt decrypts what Encrypt made.
func (k *Keyring) Decrypt(label string, sealed []byte) ([]byte, error) {
	return k.decrypt(digest(label), sealed)
}

func digest(label string) []byte {
	sum := sha256.Sum256([]byte(label))
	return sum[:]
}

func (k *Keyring) encrypt(label, plain []byte) []byte {
	return k.keys[0].aead.Seal(slices.Concat(k.keys[0].id, label), nil, plain, label)
}

func (k *Keyring) decrypt(label, sealed []byte) ([]byte, error) {
	for _, key := range k.keys {
		if len(sealed) > headerSize && bytes.HasPrefix(sealed, key.id) {
			return key.aead.Open(nil, nil, sealed[headerSize:], label)
		}
	}
	return nil, ErrWrongKey
}

// OlderIDs are how values that are sealed under any key but the first begin.
func (k *Keyring) OlderIDs() (ids [][]byte) {
	for _, key := range k.keys[1:] {
		ids = append(ids, key.id)
	}
	return ids
}

// Reencrypt puts a value under the first key. It reports false for bytes that none of the keys sealed.
func (k *Keyring) Reencrypt(sealed []byte) ([]byte, bool) {
	if len(sealed) <= headerSize {
		return nil, false
	}
	label := sealed[keyIDSize:headerSize]
	plain, err := k.decrypt(label, sealed)
	return k.encrypt(label, plain), err == nil
}
