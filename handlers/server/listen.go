package server

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/workflow/storage"
)

// listen binds an address and fills in its public URL, if none was set, from the port it got.
func listen(variable, address, scheme string, publicURL *string) (net.Listener, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, storage.BadSetting(variable, errors.New("give a host and a port, such as 127.0.0.1:8080"))
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, storage.BadSetting(variable, err)
	}
	if *publicURL == "" {
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "localhost"
		}
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		*publicURL = scheme + "://" + net.JoinHostPort(host, port)
	}
	return listener, nil
}

// operatorTLS serves the operator's certificate, or is nil when none is set. The files are read
// again every minute, so a renewed certificate needs no restart.
func operatorTLS(variable, certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, errors.Join(storage.BadSetting(variable+"_CERT", err),
			storage.BadSetting(variable+"_KEY", errors.New("both must name matching PEM files")))
	}
	var mu sync.Mutex // guards current and readAt
	current, readAt := &pair, time.Now()
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > time.Minute {
			readAt = time.Now()
			// Halfway through a renewal the two files do not match, and the old pair still serves.
			if renewed, err := tls.LoadX509KeyPair(certFile, keyFile); err == nil {
				current = &renewed
			}
		}
		return current, nil
	}}, nil
}

// gatewayTLS gives the gateway's TLS settings and the authority that kubeconfigs embed.
func (s *Server) gatewayTLS() (config *tls.Config, authority []byte, err error) {
	config, err = operatorTLS("CURFEW_KUBE_TLS", s.config.KubeTLSCert, s.config.KubeTLSKey)
	if err != nil {
		return nil, nil, err
	}
	if config == nil {
		public, _ := url.Parse(s.config.KubePublicURL) // checked by tidy
		config = &tls.Config{GetCertificate: s.Authority.Serving(public.Hostname(), "localhost", "127.0.0.1", "::1")}
		authority = s.Authority.PEM()
	}
	switch s.config.KubeCA {
	case "":
		return config, authority, nil
	case "system":
		return config, nil, nil
	}
	authority, err = os.ReadFile(s.config.KubeCA)
	if err == nil && !onlyCertificates(authority) {
		err = errors.New("the file must hold PEM certificates and no key")
	}
	if err != nil {
		return nil, nil, storage.BadSetting("CURFEW_KUBE_CA", err)
	}
	return config, authority, nil
}

// onlyCertificates matters because the file is handed to everyone who downloads a kubeconfig.
func onlyCertificates(pem []byte) bool {
	return x509.NewCertPool().AppendCertsFromPEM(pem) && !bytes.Contains(pem, []byte("PRIVATE KEY"))
}
