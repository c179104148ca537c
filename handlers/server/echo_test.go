package server

import (
	"net/http"
	"testing"
)

func TestAForwardedAddressIsReadWithOrWithoutItsPort(t *testing.T) {
	extract, err := (&Config{TrustedProxies: []string{"10.0.0.0/8"}}).clientAddress()
	if err != nil {
		t.Fatal(err)
	}
	for forwarded, want := range map[string]string{
		"192.0.2.7": "192.0.2.7", "192.0.2.7:51234": "192.0.2.7", "[2001:db8::7]:443": "2001:db8::7",
		"198.51.100.1, 192.0.2.7:51234, 10.0.0.2:80": "192.0.2.7", "unknown": "10.0.0.1",
	} {
		request := &http.Request{RemoteAddr: "10.0.0.1:1", Header: http.Header{"X-Forwarded-For": {forwarded}}}
		if got := extract(request); got != want {
			t.Errorf("%s gave %s", forwarded, got)
		}
	}
}
