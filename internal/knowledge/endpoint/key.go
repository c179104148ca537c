package endpoint

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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
	if err != nil {
		return key{}, fmt.Errorf("hash a new key: %w", err)
	}
	return key{text: text, prefix: text[:prefixLength], hash: string(hash), selector: digest[:selectorSize]}, nil
}

func looksLikeKey(text string) bool {
	return len(text) == len(keyMark)+2*keyBytes && strings.HasPrefix(text, keyMark)
}
