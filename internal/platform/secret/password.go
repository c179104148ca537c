package secret

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// OWASP's first choice for argon2id: 19 MiB, two passes, one lane. Each hash records its own cost.
var argonMemory, argonPasses uint32 = 19 * 1024, 2

const argonCost = "m=%d,t=%d,p=1"

// WeakenForTests makes new hashes cheap, for a test binary that signs in thousands of times.
func WeakenForTests() { argonMemory, argonPasses = 256, 1 }

// hashing bounds the memory and CPU that a flood of sign-ins can take from the gateway.
var hashing = make(chan struct{}, max(1, runtime.NumCPU()/2))

// HashPassword gives an argon2id hash in PHC format.
func HashPassword(password string) string {
	salt := make([]byte, 16)
	rand.Read(salt)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=19$"+argonCost+"$%s$%s", argonMemory, argonPasses,
		encode(salt), encode(stretch(password, salt, argonMemory, argonPasses)))
}

// PasswordMatches takes as long for an empty hash as for a real one, so timing does not tell
// whether an account exists.
func PasswordMatches(hash, password string) bool {
	parts := strings.Split(hash, "$")
	if len(parts) != 6 {
		HashPassword(password)
		return false
	}
	var memory, passes uint32
	_, costErr := fmt.Sscanf(parts[3], argonCost, &memory, &passes)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[4])
	want, sumErr := base64.RawStdEncoding.DecodeString(parts[5])
	return costErr == nil && saltErr == nil && sumErr == nil &&
		subtle.ConstantTimeCompare(stretch(password, salt, memory, passes), want) == 1
}

func stretch(password string, salt []byte, memory, passes uint32) []byte {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	// Keyboards differ in whether "ñ" is one code point or two.
	return argon2.IDKey([]byte(norm.NFC.String(password)), salt, passes, memory, 1, 32)
}
