package endpoint

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"golang.org/x/crypto/bcrypt"
)

const (
	keyMark      = "kva_"
	keyBytes     = 16
	prefixLength = 8
	selectorSize = 4
)

type key struct {
	text, prefix, hash string
	selector           []byte
}

func newKey() (key, error) {
	random := make([]byte, keyBytes)
	rand.Read(random)
	text := keyMark + hex.EncodeToString(random)
	digest := sha256.Sum256([]byte(text))
	hash, err := bcrypt.GenerateFromPassword([]byte(text), bcrypt.DefaultCost)
	return key{text: text, prefix: text[:prefixLength], hash: string(hash), selector: digest[:selectorSize]}, err
}

func looksLikeKey(text string) bool {
	return len(text) == len(keyMark)+2*keyBytes && strings.HasPrefix(text, keyMark)
}
