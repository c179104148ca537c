package netguard_test

import (
	"crypto/x509"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/curfew/curfew/internal/platform/netguard"
)

var loopback = netguard.Policy{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}

// These addresses are only judged, never dialled.
func TestOnlyPublicAddressesArePermitted(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.1.1.1 172.32.0.1 100.128.0.1 223.255.255.255 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808",
		false: `0.0.0.0 127.0.0.2 10.1.2.3 172.31.255.255 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 198.18.0.1
			224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 ff02::1 ::10.0.0.1 2002:a00:1:: 2001::1 64:ff9b:1::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := (netguard.Policy{}).Permits(netip.MustParseAddr(address)); got != want {
				t.Errorf("Permits(%s) = %v", address, got)
			}
		}
	}
	if !loopback.Permits(netip.MustParseAddr("::ffff:127.0.0.1")) || loopback.Permits(netip.MustParseAddr("127.0.0.2")) {
		t.Error("an allowed network must open itself and nothing else")
	}
}

func TestAnIPv4AddressIsJudgedAlikeInEveryForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SampledFrom([]byte{0, 8, 10, 100, 127, 169, 172, 192, 240}).Draw(t, "first")
		rest := rapid.SliceOfN(rapid.Byte(), 3, 3).Draw(t, "rest")
		v4 := netip.AddrFrom4([4]byte{first, rest[0], rest[1], rest[2]})
		var policy netguard.Policy
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			if policy.Permits(netip.MustParseAddr(prefix+v4.String())) != policy.Permits(v4) {
				t.Fatalf("%s%s is judged otherwise than %s", prefix, v4, v4)
			}
		}
		if policy.Permits(v4) && (v4.IsPrivate() || !v4.IsGlobalUnicast()) {
			t.Fatalf("%s is permitted", v4)
		}
	})
}

func get(client *http.Client, url string) error {
	defer client.CloseIdleConnections()
	answer, err := client.Get(url)
	if err != nil {
		return err
	}
	return answer.Body.Close()
}

func TestLoopbackIsReachedOnlyOnceAllowed(t *testing.T) {
	var reached atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer server.Close()
	for _, url := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		if err := get(netguard.Policy{}.Client(nil), url); !errors.Is(err, netguard.ErrNotPublic) {
			t.Errorf("%s: %v", url, err)
		}
	}
	if err := get(loopback.Client(nil), server.URL); err != nil || reached.Load() != 1 {
		t.Errorf("reached %d times, error %v", reached.Load(), err)
	}
}

func TestARedirectMayNotLeaveHTTPS(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the redirect was followed")
	}))
	defer plain.Close()
	secure := httptest.NewTLSServer(http.RedirectHandler(plain.URL, http.StatusFound))
	defer secure.Close()
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	if err := get(loopback.Client(roots), secure.URL); !errors.Is(err, netguard.ErrRedirect) {
		t.Errorf("got %v", err)
	}
}
