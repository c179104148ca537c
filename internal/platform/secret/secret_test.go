package secret

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestASealedValueOpensOnlyUnderItsKeyAndLabel(t *testing.T) {
	keys, _ := ParseKey(NewKey() + "\r\n")
	other, _ := ParseKey(NewKey())
	sealed := keys.Encrypt("row 1", []byte("credential"))
	if plain, err := keys.Decrypt("row 1", sealed); string(plain) != "credential" || bytes.Contains(sealed, plain) {
		t.Errorf("opened as %q, %v", plain, err)
	}
	if _, err := keys.Decrypt("row 2", sealed); err == nil {
		t.Error("it opened in another row")
	}
	if _, err := other.Decrypt("row 1", sealed); !errors.Is(err, ErrWrongKey) {
		t.Errorf("under another key: %v", err)
	}
}

func TestAPasswordMatchesHoweverItsAccentsWereTyped(t *testing.T) {
	hash := HashPassword("contraseña larga")
	if !strings.HasPrefix(hash, "$argon2id$") || !PasswordMatches(hash, "contrasen\u0303a larga") {
		t.Errorf("%s does not match", hash)
	}
	if PasswordMatches(hash, "contrasena larga") || PasswordMatches("", "") {
		t.Error("a wrong password matched")
	}
}
