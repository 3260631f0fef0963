package rig

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
)

// Front stands before a Temporal as a hosted one's gateway does. It speaks TLS alone, and asks for a client
// certificate and an API key.
type Front struct {
	// Address has a host that the certificate does not name. ServerName is one that it does.
	Address, ServerName       string
	CAFile, CertFile, KeyFile string

	apiKey atomic.Pointer[string]
}

// NewFront starts a Front on loopback, until the test ends.
func NewFront(t testing.TB, temporal, apiKey string) *Front {
	f := &Front{}
	f.Accept(apiKey)
	quiet := log.New(io.Discard, "", 0) // refusals and hang-ups are what it is for
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: temporal})
	var plainHTTP2 http.Protocols
	plainHTTP2.SetUnencryptedHTTP2(true)
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: &plainHTTP2}, quiet
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+*f.apiKey.Load() {
			proxy.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/grpc")
		w.Header().Set("Grpc-Status", strconv.Itoa(int(codes.Unauthenticated)))
		w.Header().Set("Grpc-Message", "unknown key")
	}))

	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(signed)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)

	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	server.TLS.ClientCAs.AddCert(certificate)
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	f.Address, f.ServerName = strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1), server.Certificate().DNSNames[0]
	f.CAFile = writePEM(t, "CERTIFICATE", server.Certificate().Raw)
	f.CertFile, f.KeyFile = writePEM(t, "CERTIFICATE", signed), writePEM(t, "PRIVATE KEY", key)
	return f
}

// Accept makes a key the only one that works.
func (f *Front) Accept(apiKey string) { f.apiKey.Store(&apiKey) }

func writePEM(t testing.TB, kind string, content []byte) (path string) {
	path = filepath.Join(t.TempDir(), "file.pem")
	require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
	return path
}
