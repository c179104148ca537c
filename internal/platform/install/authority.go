// Package install keeps what belongs to the whole install: its address and the certificate authority of its gateway.
package install

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/curfew/curfew/internal/platform/input"
	"github.com/curfew/curfew/internal/platform/install/installsql"
	"github.com/curfew/curfew/internal/platform/postgres"
	"github.com/curfew/curfew/internal/platform/secret"
)

const (
	keyLabel      = "certificate authority"
	authorityLife = 20 * 365 * input.Day
	leafLife      = 90 * input.Day
	clockSkew     = input.Day
)

// ErrEmpty is a database that no Curfew has set up.
var ErrEmpty = errors.New("the database holds no data of Curfew's")

// Authority signs the gateway's certificate. Kubeconfigs embed it, so it is the same on every replica.
type Authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// LoadAuthority reads the authority, making it at the first start. It fails with
// secret.ErrWrongKey when the database was set up under another secret key.
func LoadAuthority(ctx context.Context, db *postgres.DB, keys *secret.Keyring, now time.Time) (*Authority, error) {
	q := installsql.New(db)
	row, err := q.Get(ctx)
	if postgres.IsMissing(err) {
		if err := create(ctx, q, keys, now); err != nil {
			return nil, err
		}
		row, err = q.Get(ctx) // another replica's may have won
	}
	if err != nil {
		return nil, err
	}
	der, err := keys.Decrypt(keyLabel, row.CaKey)
	if err != nil {
		return nil, err
	}
	key, err := x509.ParseECPrivateKey(der)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(row.CaCertificate)
	return &Authority{certificate, key}, err
}

// Opens reports whether keys open the database's secrets, whichever release made its schema. It changes
// nothing, and fails with ErrEmpty for a database that no Curfew has set up.
func Opens(ctx context.Context, db *postgres.DB, keys *secret.Keyring) (bool, error) {
	row, err := installsql.New(db).Get(ctx)
	if postgres.IsMissing(err) || postgres.IsNoTable(err) {
		return false, ErrEmpty
	} else if err != nil || keys == nil {
		return false, err
	}
	_, err = keys.Decrypt(keyLabel, row.CaKey)
	return err == nil, nil
}

func create(ctx context.Context, q *installsql.Queries, keys *secret.Keyring, now time.Time) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Curfew gateway CA"}, NotBefore: now.Add(-clockSkew), NotAfter: now.Add(authorityLife),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	der, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	return q.Insert(ctx, certificate, keys.Encrypt(keyLabel, der))
}

// PEM is the authority's certificate.
func (a *Authority) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.certificate.Raw})
}

// Serving returns a tls.Config.GetCertificate for the hosts, which renews its certificate at half-life.
func (a *Authority) Serving(hosts ...string) func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	var (
		mu      sync.Mutex // guards leaf and renewAt
		leaf    *tls.Certificate
		renewAt time.Time
	)
	return func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); now.After(renewAt) {
			fresh, err := a.issue(hosts, now)
			if err != nil {
				return nil, err
			}
			leaf, renewAt = fresh, now.Add(leafLife/2)
		}
		return leaf, nil
	}
}

func (a *Authority) issue(hosts []string, now time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Curfew gateway"}, NotBefore: now.Add(-clockSkew), NotAfter: now.Add(leafLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
}
