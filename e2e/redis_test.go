//go:build e2e && linux

package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/toby/mirror-mcp/internal/testenv"
)

// This takes a process of its own, since Go reads SSL_CERT_FILE once.
func TestRedisOverTLSNeedsATrustedCertificate(t *testing.T) {
	store := must(url.Parse(testenv.StartRedis(t).URL))
	address, certificate := behindTLS(t, store.Host)
	store.Scheme, store.Host = "rediss", address
	args := []string{"doctor", "--store=" + store.String()}

	trust := []string{"SSL_CERT_FILE=" + write(t, t.TempDir(), "ca.pem", certificate)}
	testenv.Contains(t, output(t, command(t, trust, binary, args...)), "wrote, read and deleted a thread")

	refused, _ := command(t, nil, binary, args...).CombinedOutput()
	testenv.Contains(t, string(refused), "broken", "certificate")
	testenv.Lacks(t, string(refused), "test-password")
}

// behindTLS relays TLS connections to a plain address. It returns its own, and its certificate in PEM.
func behindTLS(t *testing.T, plain string) (address, certificate string) {
	lender := httptest.NewTLSServer(nil) // For its certificate, which names 127.0.0.1.
	lender.Close()
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: lender.TLS.Certificates}))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server := must(net.Dial("tcp", plain))
			go relay(client, server)
			go relay(server, client)
		}
	}()
	return listener.Addr().String(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}))
}

func relay(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	to.Close()
}
