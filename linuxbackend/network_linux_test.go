package linuxbackend_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/computerfs/computerfs/internal/host/network"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/linuxbackend"
)

const secretValue = "real-value-0123456789"

// outside stands for the internet. Every name resolves, and every connection leads to one server.
type outside struct {
	server *httptest.Server
	// contacts counts the lookups and connections.
	contacts atomic.Int32
}

func (o *outside) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	o.contacts.Add(1)
	return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
}

func (o *outside) DialContext(context.Context, string, string) (net.Conn, error) {
	o.contacts.Add(1)
	return net.Dial("tcp", o.server.Listener.Addr().String())
}

func (o *outside) grant(t *testing.T, hosts ...string) *network.Grant {
	grant, err := network.Allow(hosts...)
	must(t, err)
	grant.Resolver = o
	grant.Dialer = o
	return grant
}

func serveOutside(t *testing.T, handler http.Handler) *outside {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &outside{server: server}
}

// serveOutsideTLS has a certificate for example.com, which the host trusts.
func serveOutsideTLS(t *testing.T, handler http.Handler) *outside {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	t.Setenv("SSL_CERT_FILE", path)
	return &outside{server: server}
}

// clients each get "hello" from the registries at $URL. $LOGIN is the same with $TOKEN in it.
var clients = []struct{ name, program, script string }{
	{"curl", "curl", `curl -fsS -H "Authorization: Bearer $TOKEN" $URL/hello`},
	{"fetch", "node", `node -e 'fetch(process.env.URL + "/hello", {headers: {Authorization: "Bearer " + process.env.TOKEN}})
		.then(r => r.text()).then(t => process.stdout.write(t), e => { console.log("failed"); process.exit(1) })'`},
	{"pip", "pip3", `python3 -m pip install -q --disable-pip-version-check --retries 0 --no-compile -t lib \
		-i $LOGIN/simple greet && python3 lib/greet.py`},
	{"npm", "npm", `echo "//${URL#*//}/:_authToken=$TOKEN" > .npmrc; echo '{}' > package.json
		npm install -s --no-audit --no-update-notifier --fetch-retries 0 --registry $URL greet && node node_modules/greet`},
	{"go", "go", `[[ $URL = https:* ]] && URL=$LOGIN
		GOPROXY=$URL GOSUMDB=off go mod download greet.test/greet@v1.0.0 && cat ~/go/pkg/mod/greet.test/*/README`},
	{"git", "git", `git init -q -b main a && git -C a -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m hello &&
		git -C a push -q $URL/greet.git main && git clone -q $URL/greet.git b && git -C b log --format=%s`},
}

func needInMachine(m *testMachine, program string) {
	if outcome, _ := m.call(linuxbackend.Call{Script: "command -v " + program}); outcome.Status != 0 {
		storetest.Lacks(m.t, program+" in the machine")
	}
}

func callFor(script, url string) linuxbackend.Call {
	login := strings.Replace(url, "//", "//me:stand-in-for-TOKEN-by-computerfs@", 1)
	return linuxbackend.Call{Script: script, Environ: []string{"URL=" + url, "LOGIN=" + login}}
}

func TestPackageManagersReachAGrantedLoopbackPort(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "git")
	world := serveOutside(t, registries(t, ""))
	m := newMachine(t, linuxbackend.Config{Grant: world.grant(t, world.server.Listener.Addr().String())})
	for _, client := range clients {
		t.Run(client.name, func(t *testing.T) {
			m.t = t
			needInMachine(m, client.program)
			m.expectOf(callFor(client.script, world.server.URL), "hello\n0")
		})
	}
}

func TestPackageManagersSendASecretOverTLS(t *testing.T) {
	storetest.NeedPrograms(t, "git")
	grant := serveOutsideTLS(t, registries(t, secretValue)).grant(t, "example.com")
	must(t, grant.AddSecret("TOKEN", secretValue, "example.com"))
	grant.AddGitCredential("example.com", "me", secretValue)
	m := newMachine(t, linuxbackend.Config{Grant: grant})
	for _, client := range clients {
		t.Run(client.name, func(t *testing.T) {
			m.t = t
			needInMachine(m, client.program)
			m.expectOf(callFor(client.script, "https://example.com"), "hello\n0")
		})
	}
	t.Run("java", func(t *testing.T) {
		m.t = t
		needInMachine(m, "javac")
		m.expect(`echo 'class A { public static void main(String[] a) throws Exception {
			var c = new java.net.URL("https://example.com/hello").openConnection();
			c.setRequestProperty("Authorization", "Bearer " + System.getenv("TOKEN"));
			c.getInputStream().transferTo(System.out); } }' > A.java; java A.java 2>&1 | grep -v '^Picked up'`, "hello\n0")
	})
	m.t = t
	m.expect(`grep -rsl -e `+secretValue[:5]+`"`+secretValue[5:]+`" -e 'PRIVATE'' KEY' /etc/computerfs /etc/gitconfig /dev/calls \
		/proc/[0-9]*/environ /workspace ~; curl -s -o /dev/null -w '%{http_code}' -u computerfs:stand-in-for-a-git-credential \
		https://example.com/hello`,
		"computerfs: the git credential was not sent to example.com:443: the request is not git's\n4010")
}

func TestCargoSendsASecretOverTLS(t *testing.T) {
	storetest.NeedPrograms(t, "git")
	toolchain, err := exec.Command("rustc", "--print", "sysroot").Output()
	if err != nil {
		t.Skip("there is no Rust toolchain")
	}
	grant := serveOutsideTLS(t, registries(t, secretValue)).grant(t, "example.com")
	must(t, grant.AddSecret("TOKEN", secretValue, "example.com"))
	binds := []string{strings.TrimSpace(string(toolchain)) + ":/opt/rust"}
	m := newMachine(t, linuxbackend.Config{Grant: grant, ReadOnlyBinds: binds})
	m.expect(`export PATH=/opt/rust/bin:$PATH CARGO_REGISTRIES_OWN_INDEX=sparse+https://example.com/ \
			CARGO_REGISTRIES_OWN_TOKEN=$TOKEN CARGO_REGISTRIES_OWN_CREDENTIAL_PROVIDER=cargo:token
		cargo init -q --vcs none && echo 'greet = {version = "1", registry = "own"}' >> Cargo.toml &&
		cargo fetch -q && cat ~/.cargo/registry/src/*/greet-1.0.0/src/lib.rs`, "// hello\n0")
}

func TestEveryClientsRefusalNamesTheFlag(t *testing.T) {
	t.Parallel()
	world := serveOutside(t, http.NotFoundHandler())
	m := newMachine(t, linuxbackend.Config{Grant: world.grant(t, "other.test")})
	for _, client := range clients {
		t.Run(client.name, func(t *testing.T) {
			m.t = t
			needInMachine(m, client.program)
			outcome, printed := m.call(callFor("{ "+client.script+"; } &>/dev/null", "https://refused.test"))
			if outcome.Status == 0 || strings.Count(printed.String(), "--allow-host refused.test") != 1 {
				t.Errorf("status %d, %q", outcome.Status, printed)
			}
		})
	}
	if world.contacts.Load() != 0 {
		t.Error("something left the machine")
	}
}

func TestAGrantedAddressIsTheHostsAndOtherPortsAreTheMachines(t *testing.T) {
	t.Parallel()
	storetest.NeedPrograms(t, "git")
	world := serveOutside(t, registries(t, ""))
	other := serveOutside(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	m := newMachine(t, linuxbackend.Config{
		Grant: world.grant(t, world.server.Listener.Addr().String(), "192.0.2.7:81", "*.a.test"),
	})
	needInMachine(m, "python3")
	needInMachine(m, "curl")
	m.expect("curl -s "+other.server.URL, "7")
	m.expect(`curl -s 192.0.2.7:81/hello; curl -s --noproxy '*' 192.0.2.7:81/hello b.a.test/hello`, "hello\nhello\nhello\n0")
	m.expect(`echo own > hello; python3 -m http.server 3000 &>/dev/null &
		curl -s --retry 30 --retry-delay 1 --retry-connrefused localhost:3000/hello 127.0.0.1:3000/hello 0.0.0.0:3000/hello
		kill $!; wait; curl -s `+world.server.URL+`/hello`, "own\nown\nown\nhello\n0")
}

func TestAnAddressWithNoRouteNamesTheFlag(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	// The machine has no interface but its loopback, so this goes nowhere.
	m.expect("tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' ' | grep -x lo && (: > /dev/tcp/192.0.2.7/80) 2>/dev/null",
		"lo\ncomputerfs: a program tried to connect to an address that is not an allowed host: grant it with --allow-host ADDRESS:PORT\n1")
	m.expect("true", "0")
}

func TestARefusalGoesToTheCallThatMetIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t, linuxbackend.Config{})
	needInMachine(m, "curl")
	older, printed := m.call(linuxbackend.Call{
		Script: "{ until [ -e go ]; do sleep .01; done; getent hosts a.test; curl -s https://b.test; touch done; } &",
	})
	m.expect("touch go; until [ -e done ]; do sleep .01; done", "0")
	_, err := older.Leftovers.Wait(t.Context())
	must(t, err)
	if got := printed.String(); !strings.Contains(got, "--allow-host a.test\n") || !strings.Contains(got, "--allow-host b.test:443\n") {
		t.Errorf("got %q", got)
	}
}

func TestAHostHearsOnlyOfWhatIsCommitted(t *testing.T) {
	t.Parallel()
	var path atomic.Value
	world := serveOutside(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		content, err := storetest.Open(t, path.Load().(string)).FS().ReadFile("/workspace/saved")
		fmt.Fprint(w, string(content), err)
	}))
	m := newMachine(t, linuxbackend.Config{Grant: world.grant(t, "a.test")})
	path.Store(m.store.Path())
	m.expect(`exec 3<>/dev/tcp/a.test/80; echo kept > saved; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -n 2 <&3`, "kept\n<nil>0")
}
