// Package porttest makes a test binary a web server, to be run inside a machine. Importing it is enough.
package porttest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"strconv"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// Script starts the server on port 3000, and ends when it is listening. The machine needs [Bind].
const Script = "read -r < <(PORTTEST=1 /opt/porttest)"

// Bind returns the --ro-bind that shows the test binary.
func Bind(t testing.TB) string {
	storetest.NeedNamespaces(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return self + ":/opt/porttest"
}

func init() {
	if os.Getenv("PORTTEST") == "" {
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:3000")
	if err != nil {
		panic(err)
	}
	fmt.Println("listening")
	panic(http.Serve(listener, http.HandlerFunc(serve)))
}

// serve answers with the request that it got, but at these paths:
//
//	/answer?status=N&NAME=VALUE  has that status and those headers, in an early hint too
//	/duplex                      echoes the body as it comes
//	/socket                      upgrades, and echoes what follows
func serve(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	switch r.URL.Path {
	case "/answer":
		query := r.URL.Query()
		status, _ := strconv.Atoi(query.Get("status"))
		for name, values := range query {
			w.Header()[name] = values
		}
		w.WriteHeader(http.StatusEarlyHints)
		w.WriteHeader(status)
	case "/duplex":
		_ = control.EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); {
			fmt.Fprintln(w, lines.Text())
			_ = control.Flush()
		}
	case "/socket":
		conn, buffer, _ := control.Hijack()
		defer conn.Close()
		fmt.Fprintf(conn, "HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: %s\r\nSet-Cookie: a=b\r\n\r\n",
			r.Header.Get("Upgrade"))
		_, _ = io.Copy(conn, buffer)
	default:
		text, _ := httputil.DumpRequest(r, true)
		_, _ = w.Write(text)
	}
}

// Upgrade sends a request for /socket as a WebSocket's, and checks that bytes pass both ways.
func Upgrade(t testing.TB, client *http.Client, request *http.Request) *http.Response {
	t.Helper()
	request.Header.Set("Connection", "keep-alive, Upgrade")
	request.Header.Set("Upgrade", "websocket")
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	socket, upgraded := response.Body.(io.ReadWriter)
	if !upgraded {
		text, _ := io.ReadAll(response.Body)
		t.Fatalf("no upgrade: %s %s", response.Status, text)
	}
	WantEcho(t, socket, bufio.NewReader(socket))
	return response
}

// WantEcho checks that each line comes back before the next is sent.
func WantEcho(t testing.TB, to io.Writer, from *bufio.Reader) {
	t.Helper()
	for _, line := range []string{"one\n", "two\n"} {
		fmt.Fprint(to, line)
		if echoed, err := from.ReadString('\n'); echoed != line {
			t.Fatalf("sent %q, got %q, %v", line, echoed, err)
		}
	}
}
