package secret

import (
	"crypto/rand"
	"crypto/sha256"
)

// NewToken makes a random token and the hash to store. The prefix tells people and secret scanners what it is.
func NewToken(prefix string) (token string, hash []byte) {
	token = prefix + rand.Text() + rand.Text()[:14]
	return token, Hash(token)
}

// Hash is how a random token is stored and looked up.
func Hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}
