package curl_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// downloadSite is site, with a dated file and one that needs a password.
func downloadSite() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", site())
	mux.HandleFunc("/dated", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "dated", time.Unix(1e9, 0), strings.NewReader("dated\n"))
	})
	mux.HandleFunc("/locked", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintln(w, "inside")
	})
	return mux
}

func TestAgreesWithRealWget(t *testing.T) {
	storetest.NeedPrograms(t, "wget")
	server := serve(t, downloadSite())
	grant := allow(t, server.Listener.Addr().String())
	setUp := fmt.Sprintf(`U=%s; w() { wget --no-config --no-proxy --no-hsts -q -U test "$@"; echo "status $?"; }
		show() { w -O- "$@" | grep -v ^Connection; }; `, server.URL)
	for _, script := range []string{
		`w $U/digits.txt $U/digits.txt $U/ "$U/a%20b?x=/y" $U/d/..%2fup; ls; cat digits.txt.1`,
		`w -O f $U/digits.txt $U/dated; cat f; w -O f $U/status/404; wc -c f; w -O no/f $U`,
		`w -P a/b $U/dated; stat -c %Y a/b/dated; w -x -nH --cut-dirs=1 $U/p/q/r; find . -type f | sort`,
		`printf 012 >digits.txt; w -c $U/digits.txt; w -c $U/digits.txt; cat digits.txt`,
		`printf st >200; w -c $U/status/200; cat 200; printf 01 >f; w -c -O f $U/digits.txt; cat f`,
		`echo mine >dated; w -nc $U/dated; w -N $U/dated; cat dated; touch -d 1999-01-01 dated; w -N $U/dated; cat dated`,
		`echo mine >f; w -nc -O f $U; cat f; w -N -nc $U`,
		`w $U/status/404 $U/dated; w --content-on-error $U/status/500; w --spider $U/digits.txt; w --spider $U/status/404; ls`,
		`show --header 'X: 1' --header 'X: 2' --header 'Accept: a/b' --referer r $U`,
		`show --post-data a=1 $U; echo b >f; show --post-file f $U; show --method put --body-data c $U; show --method DELETE $U`,
		`for s in 301 302 303 307 308; do show --post-data x "$U/status/$s?Location=/to"; done; w --max-redirect 2 $U/loop`,
		`w --trust-server-names "$U/status/302?Location=/digits.txt"; ls`,
		`w --content-disposition "$U/status/200?Content-Disposition=attachment%3Bfilename=%22../n%22"; ls`,
		`show $U/locked; show --user a --password right $U/locked; show --user a --password wrong $U/locked`,
		`show --user a --password b $U; show --auth-no-challenge --user a --password b $U`,
		`show --save-cookies j --keep-session-cookies "$U/status/302?Set-Cookie=a=1%3BPath=/&Location=/"; show --load-cookies j $U`,
		`printf '%s\n' $U/dated '' $U/digits.txt | w -i - -O-; w; w --no-such-flag; w gopher://x`,
		`w -S --spider $U/digits.txt 2>&1 | grep -v Connection`, `w -O- --compression=gzip $U/gzip`,
		`w -t 1 -T 0.2 -O- $U/stall`, `w -t 2 --waitretry 0 $U/raw`,
	} {
		want, _ := shelltest.Bash(t, t.TempDir(), setUp+script)
		if got := run(t, grant, setUp+"{ "+script+"; } 2>/dev/null"); got != want {
			t.Errorf("%s\n got %#v\nwant %#v", script, got, want)
		}
	}
}

func TestWgetReachesOnlyWhatIsGranted(t *testing.T) {
	var reached atomic.Bool
	granted := serve(t, site())
	other := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	for _, url := range []string{other.URL, granted.URL + "/status/302?Location=" + other.URL} {
		got := run(t, allow(t, granted.Listener.Addr().String()), "wget -q --retry-connrefused '"+url+"'")
		if got.Status != 4 || strings.Count(got.Stdout, "--allow-host") != 1 || reached.Load() {
			t.Errorf("%s: %+v", url, got)
		}
	}
}

func TestWgetResumesABrokenDownload(t *testing.T) {
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") == "" {
			w.Header().Set("Content-Length", "10")
			fmt.Fprint(w, "0123")
			return
		}
		http.ServeContent(w, r, "f", time.Time{}, strings.NewReader("0123456789"))
	}))
	got := run(t, allow(t, server.Listener.Addr().String()), "wget -q --waitretry=0 "+server.URL+"/f && cat f*")
	if got != (shelltest.Answer{Stdout: "0123456789"}) {
		t.Errorf("%+v", got)
	}
}
