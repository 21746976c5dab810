package curl_test

import (
	"compress/gzip"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
)

// site answers in the ways that the tests need, and the same each time.
func site() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		text := fmt.Sprintf("%s %s %s %s %v\n", r.Method, r.RequestURI, r.Proto, r.Host, r.TransferEncoding)
		for _, name := range slices.Sorted(maps.Keys(r.Header)) {
			text += fmt.Sprintf("%s: %q\n", name, r.Header[name])
		}
		text += string(body) + "\n"
		if _, boundary, found := strings.Cut(r.Header.Get("Content-Type"), "boundary="); found {
			text = strings.ReplaceAll(text, boundary, "BOUNDARY")
		}
		fmt.Fprint(w, text)
	})
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		maps.Copy(w.Header(), http.Header(r.URL.Query()))
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.WriteHeader(code)
		fmt.Fprintln(w, "status", code)
	})
	mux.HandleFunc("/loop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/loop", http.StatusFound) })
	mux.HandleFunc("/digits.txt", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "digits.txt", time.Time{}, strings.NewReader("0123456789"))
	})
	mux.HandleFunc("/gzip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		fmt.Fprintln(packed, "packed")
		_ = packed.Close()
	})
	mux.HandleFunc("/stall", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	mux.HandleFunc("/raw", func(w http.ResponseWriter, r *http.Request) {
		connection, _, _ := w.(http.Hijacker).Hijack()
		fmt.Fprint(connection, r.URL.Query().Get("reply"))
		_ = connection.Close()
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Date"] = nil
		mux.ServeHTTP(w, r)
	})
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// loopbackResolver gives every name but one the loopback address, with no real lookup.
type loopbackResolver struct{}

func (loopbackResolver) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if host == "missing.test" {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
}

func allow(t *testing.T, hosts ...string) *network.Grant {
	grant, err := network.Allow(hosts...)
	if err != nil {
		t.Fatal(err)
	}
	grant.Resolver = loopbackResolver{}
	return grant
}

func run(t *testing.T, grant command.Network, script string) shelltest.Answer {
	t.Helper()
	var out strings.Builder
	status, err := shellbackend.Run(t.Context(), script,
		shellbackend.Config{FS: storetest.New(t).FS().Batched(), Network: grant, Stdout: &out, Stderr: &out})
	if err != nil {
		t.Fatal(err)
	}
	return shelltest.Answer{Stdout: out.String(), Status: status}
}

func TestAgreesWithRealCurl(t *testing.T) {
	storetest.NeedPrograms(t, "curl")
	first, second := serve(t, site()), serve(t, site())
	grant := allow(t, first.Listener.Addr().String(), second.Listener.Addr().String())
	setUp := fmt.Sprintf(`U=%s V=%s; c() { curl -s -A test "$@"; }; printf 'a b\r\nc&d\n' > in.txt; `, first.URL, second.URL)
	for _, script := range []string{
		`c "$U/a/../b?x=%2f&y#z" "${U#http://}" -0`,
		`c -X DELETE -H 'X-One: 1' -H 'Accept:' -H 'X-Empty;' -H 'Host: other' -e from $U`,
		`printf 'A: 1\r\nB: 2\n' > h; c -H @h -u me:secret $U; c --oauth2-bearer t $U; c http://a:b%40@${U#http://}`,
		`c -d a=1 -d @in.txt --data-binary @in.txt --data-raw @x $U; c -d '' $U`,
		`c --data-urlencode 'q=a b&c~*' --data-urlencode f@in.txt --data-urlencode =x= --data-urlencode y $U`,
		`c -G -d a=1 -d b=2 "$U/?c=3"; c --url-query 'a=b c' $U`,
		`c --json '{"a":' --json '1}' $U; echo '[]' | c --json @- -X PUT -H 'Accept: x/y' $U`,
		`c -F a=1 -F f=@in.txt -F 'g=@in.txt;type=x/y;filename=n' -F 'h=<in.txt' --form-string 'i=@;' $U`,
		`c -H Expect: -T in.txt $U/d/; echo streamed | c -H Expect: -T - $U/s`,
		`c -i $U/status/404; c -I $U/digits.txt; c -D - -o /dev/null $U/digits.txt`,
		`c -fS $U/status/404 2>&1`, `c --fail-with-body $U/status/500`, `c -f $U/status/404 $U/digits.txt`,
		`c -f --fail-early $U/status/404 $U/digits.txt`,
		`echo old > f; c -f -o f $U/status/404; cat f; c -o f $U/status/204; wc -c f`,
		`for s in 301 302 303 307 308; do c -L -d x "$U/status/$s?Location=../to"; done`,
		`c -L --post302 -d x "$U/status/302?Location=/"; c -L -X POST -d x "$U/status/302?Location=/"`,
		`c -iL -w '%{num_redirects} %{url_effective}' "$U/status/302?Location=/digits.txt"`,
		`c -w '%{http_code} %{redirect_url} %header{location}\t%{size_download} %{content_type} 100%%\n' "$U/status/301?Location=x"`,
		`for to in $U $V; do c -L -u a:b -H 'Cookie: c=1' -H 'X: y' "$U/status/302?Location=$to"; done`,
		`c --location-trusted -u a:b "$U/status/302?Location=$V"`,
		`c -SL --max-redirs 3 $U/loop 2>&1`, `c -L "$U/status/302?Location=file:///in.txt"`,
		`c -O $U/digits.txt?q; c --create-dirs --output-dir d -o e/f $U/digits.txt; cat digits.txt d/e/f`,
		`c -O $U/`, `c -o no/dir $U`, `c -T missing $U`,
		`N="$U/status/200?Content-Disposition=attachment%3Bfilename=%22../n%22"; c -OJ "$N"; cat n; c -OJ "$N"`,
		`c -r 2-4 $U/digits.txt; printf 012 > f; c -C - -o f $U/digits.txt; cat f; c -C - -o f $U/status/200`,
		`c --compressed $U/gzip`, `c --max-filesize 5 $U/digits.txt`,
		`c "$U/status/{200,201}" "$U/status/[202-206:4]"; c -o 'f#1' "$U/status/20[0-1]"; cat f0 f1; c -g "$U/?a[b]={c}"`,
		`c "$U/?a[b]"`, `c "$U/a b"`, `c gopherx://x`, `c --proto =https $U`, `c --no-such-flag $U`, `c -m x $U`,
		`c -c jar "$U/status/200?Set-Cookie=a=1%3BPath=/%3BHttpOnly"; grep -v '^# ' jar; c -b jar $U; c -b 'x=1; y=2' $U`,
		`c -L -b '' "$U/status/302?Set-Cookie=a=1%3BPath=/&Location=/"`,
		`c -m 0.2 $U/stall`, `c -w '%{http_code} %{exitcode}' $U/raw`, `c "$U/raw?reply=hello%0a"`,
		`c -S -o f "$U/raw?reply=HTTP/1.1+200+OK%0d%0aContent-Length:+9%0d%0a%0d%0aabc" 2>&1`,
		`c -i "$U/raw?reply=HTTP/1.1+100+Go%0d%0a%0d%0aHTTP/1.0+200+OK%0d%0az:+1%0d%0aA:2%0d%0a%0d%0aabc"`,
		`c -v -H 'X: y' -u a:b -d z $U 2>&1 >/dev/null | grep '^[<>]'`,
		`c file://$PWD/in.txt; c file://$PWD/missing`,
	} {
		want, _ := shelltest.Bash(t, t.TempDir(), setUp+script)
		if got := run(t, grant, setUp+"{ "+script+"; } 2>/dev/null"); got != want {
			t.Errorf("%s\n got %#v\nwant %#v", script, got, want)
		}
	}
}

func TestReachesOnlyWhatIsGranted(t *testing.T) {
	var reached atomic.Bool
	granted := serve(t, site())
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	named := func(server *httptest.Server) string { return strings.Replace(server.URL, "127.0.0.1", "app.test", 1) }
	grant := allow(t, granted.Listener.Addr().String(), "*.test")
	for _, c := range []struct {
		grant command.Network
		url   string
	}{
		{nil, other.URL}, {grant, other.URL}, {grant, named(other)},
		{grant, granted.URL + "/status/302?Location=" + other.URL},
	} {
		got := run(t, c.grant, "curl -sL --retry 3 --retry-all-errors '"+c.url+"'")
		if got.Status != 7 || strings.Count(got.Stdout, "--allow-host") != 1 || reached.Load() {
			t.Errorf("%s: %+v", c.url, got)
		}
	}
	if got := run(t, grant, "curl "+named(granted)+"/digits.txt missing.test"); got != (shelltest.Answer{
		Stdout: "0123456789curl: (6) Could not resolve host: missing.test\n", Status: 6}) {
		t.Errorf("%+v", got)
	}
}

func TestChecksCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(site())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	got := run(t, allow(t, server.Listener.Addr().String()), fmt.Sprintf(
		`echo '%s' > ca; for flag in -s -k '--cacert ca'; do curl $flag %s/digits.txt; echo " $?"; done`, authority, server.URL))
	if want := " 60\n0123456789 0\n0123456789 0\n"; got.Stdout != want {
		t.Errorf("got %q, want %q", got.Stdout, want)
	}
}

func TestRetryStartsTheFileAgain(t *testing.T) {
	var requests atomic.Int32
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, "try ", requests.Load())
	}))
	got := run(t, allow(t, server.Listener.Addr().String()), "curl -s --retry 5 --retry-delay .01 -o f "+server.URL+" && cat f")
	if got != (shelltest.Answer{Stdout: "try 3"}) {
		t.Errorf("%+v", got)
	}
}
