package gateway

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"syscall"
	"testing"
)

func hello(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "hello ", r.Host, r.RequestURI) }

func TestGrantedHostsAreReachedAfterAFlush(t *testing.T) {
	bothWays(t, func(t *testing.T, proxied bool) {
		f := start(t, serve(t, hello), "a.test", "*.b.test:8080", "127.0.0.1:4873", "private.test", "192.0.2.7")
		for host, dialled := range map[string]string{
			"a.test": "203.0.113.1:80", "x.y.b.test:8080": "203.0.113.1:8080", "127.0.0.1:4873": "127.0.0.1:4873",
			"private.test:4873": "127.0.0.1:4873", "192.0.2.7": "192.0.2.7:80",
		} {
			wantIn(t, fetch(f.client(proxied, nil), "http://"+host+"/a%2fb//c?d;e"), "hello "+host+"/a%2fb//c?d;e")
			wantIn(t, f.take(), "dial "+dialled+"\nflush")
		}
	})
}

func TestARefusalNamesTheFlagAndNothingLeaves(t *testing.T) {
	bothWays(t, func(t *testing.T, proxied bool) {
		f := start(t, serve(t, hello), "a.test", "*.b.test", "private.test", "@other.test")
		for _, location := range []string{"http://other.test", "https://other.test", "http://b.test", "http://x.a.test"} {
			wantNotIn(t, fetch(f.client(proxied, nil), location), "hello")
			events := f.take()
			wantIn(t, events, "is not an allowed host: grant it with --allow-host")
			wantNotIn(t, events, "lookup", "dial")
		}
		wantNotIn(t, fetch(f.client(proxied, nil), "http://private.test"), "hello")
		events := f.take()
		wantIn(t, events, "--allow-host 127.0.0.1:80")
		wantNotIn(t, events, "dial")
	})
}

func TestTheProxysOwnAnswerNamesTheFlag(t *testing.T) {
	f := start(t, serve(t, hello), "a.test:81")
	wantIn(t, fetch(f.client(true, nil), "http://a.test"), "403", "--allow-host a.test:80")
	wantIn(t, fetch(f.client(true, nil), "https://a.test"), "--allow-host a.test:443")
	wantIn(t, fetch(f.client(false, nil), "http://"+proxyAddress.String()), "400")
}

func TestLocalhostWithoutItsAddressSaysWhatIsMissing(t *testing.T) {
	f := start(t, serve(t, hello), "localhost:4873")
	wantNotIn(t, fetch(f.client(false, nil), "http://localhost:4873"), "hello")
	wantIn(t, f.take(), "--allow-host 127.0.0.1:4873")
}

func TestAGrantOfEveryLoopbackPortFollowsTheHostsServers(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	f := start(t, serve(t, hello), "127.0.0.1")
	later := must(net.Listen("tcp", "127.0.0.1:0"))
	address := later.Addr().String()
	f.gateway.Refresh()
	wantIn(t, fetch(f.client(false, nil), "http://"+address), "hello")
	must(0, later.Close())
	f.gateway.Refresh()
	if f.listening(address) != "" {
		t.Error("the port is still taken from the machine")
	}
}

func TestAWildcardTakesBoundedListeners(t *testing.T) {
	f := start(t, serve(t, hello), "*.a.test:80")
	for i := range 2 * maxNames {
		host := fmt.Sprintf("n%d.a.test", i)
		wantIn(t, fetch(f.client(false, nil), "http://"+host), "hello")
		wantIn(t, f.take(), "lookup "+host)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.listeners) > maxNames+1 {
		t.Errorf("%d listeners", len(f.listeners))
	}
}

func TestEndedConnectionsGiveUpTheirPlaces(t *testing.T) {
	f := start(t, serve(t, hello), "a.test")
	for i := range maxConnections + 10 {
		wantIn(t, fetch(f.client(i%2 == 0, nil), "http://a.test"), "hello")
	}
}

// greeter speaks first, and when its client has finished, repeats what that sent.
func greeter(t *testing.T, greeting string) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			fmt.Fprint(connection, greeting)
			sent, _ := io.ReadAll(connection)
			_, _ = connection.Write(sent)
			_ = connection.Close()
		}
	}()
	return listener
}

func TestOtherProtocolsPassUnreadEvenToASecretsHost(t *testing.T) {
	for _, greeting := range []string{"", "220 ready\n"} {
		f := start(t, greeter(t, greeting), "a.test:22", "@a.test")
		connection := must(f.dialInside(t.Context(), "tcp", "a.test:22"))
		first := make([]byte, len(greeting))
		must(io.ReadFull(connection, first))
		fmt.Fprint(connection, "SSH-2.0 "+standIn)
		must(0, closeWrite(connection))
		if got := string(first) + string(must(io.ReadAll(connection))); got != greeting+"SSH-2.0 "+standIn {
			t.Errorf("got %q", got)
		}
		must(0, connection.Close())
	}
}

func TestConnectKeepsBytesThatCameWithIt(t *testing.T) {
	f := start(t, greeter(t, ""), "a.test")
	connection := must(f.dialInside(t.Context(), "tcp", proxyAddress.String()))
	defer connection.Close()
	fmt.Fprint(connection, "CONNECT a.test:7 HTTP/1.1\r\nHost: a.test:7\r\n\r\nearly")
	must(0, closeWrite(connection))
	wantIn(t, string(must(io.ReadAll(connection))), " 200 ", "\r\n\r\nearly")
}

func TestCloseEndsOpenConnections(t *testing.T) {
	f := start(t, greeter(t, "ready\n"), "a.test")
	connection := must(f.dialInside(t.Context(), "tcp", "a.test:80"))
	defer connection.Close()
	reader := bufio.NewReader(connection)
	must(reader.ReadString('\n'))
	f.gateway.Close()
	if _, err := reader.ReadByte(); !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("got %v", err)
	}
}
