package sqlite_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
)

func runWithLittleMemory(t *testing.T, script string) (status int, output string) {
	var printed strings.Builder
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	status, err := shellbackend.Run(ctx, script, shellbackend.Config{
		FS: storetest.New(t).FS().Batched(), Stdout: &printed, Stderr: &printed,
		Limits: shellbackend.Limits{MemoryBytes: 8 << 20},
	})
	if err != nil {
		t.Fatal(err)
	}
	return status, printed.String()
}

func TestAQueryThatGrowsEndsTheScriptAtItsLimit(t *testing.T) {
	const rows = "SELECT printf('%1000d', value) AS a FROM generate_series(1, 1e6)"
	for name, arguments := range map[string]string{
		"a table in memory":      `:memory: "CREATE TABLE t AS ` + rows + `"`,
		"a temporary table":      `a.db "PRAGMA temp_store=MEMORY; CREATE TEMP TABLE t AS ` + rows + `"`,
		"a large page cache":     `a.db "PRAGMA cache_size=1000000; CREATE TABLE t AS ` + rows + `"`,
		"a sort":                 `a.db "` + rows + ` ORDER BY 1"`,
		"a sort in a wide cache": `a.db "PRAGMA cache_size=1000000; ` + rows + ` ORDER BY 1"`,
		"distinct values":        `a.db "PRAGMA temp_store=2; SELECT count(DISTINCT a) FROM (` + rows + `)"`,
		"a JSON aggregate":       `a.db "SELECT length(json_group_array(a)) FROM (` + rows + `)"`,
		"rows to line up":        `-box a.db "` + rows + `"`,
		"a field with no end":    `a.db ".import /dev/zero t"`,
	} {
		t.Run(name, func(t *testing.T) {
			status, output := runWithLittleMemory(t, "sqlite3 "+arguments+"; echo after")
			if status != 125 || strings.Count(output, "\n") != 1 || !strings.Contains(output, "limit on memory") {
				t.Errorf("got status %d and %.300q", status, output)
			}
		})
	}
}

func TestValuesShareTheLimit(t *testing.T) {
	for arguments, want := range map[string]string{
		`"SELECT length(randomblob(1e6))"`:                                  "1000000\n",
		`"SELECT length(randomblob(1e7))"`:                                  "too big",
		`"SELECT ` + strings.Repeat("randomblob(1e6), ", 100) + `1"`:        "too big",
		`"SELECT length(group_concat(value)) FROM generate_series(1, 5e5)"`: "too big",
		`"SELECT length(readfile('/dev/zero'))"`:                            "too big",
		`".read /dev/zero"`:                                                 "too long",
	} {
		if _, output := runWithLittleMemory(t, "sqlite3 :memory: "+arguments); !strings.Contains(output, want) {
			t.Errorf("%.60s: got %.200q", arguments, output)
		}
	}
}

func TestADatabaseMayBeLargerThanTheLimit(t *testing.T) {
	status, output := runWithLittleMemory(t, `sqlite3 a.db "CREATE TABLE t AS SELECT randomblob(2000) a FROM generate_series(1, 8000)"
		sqlite3 a.db "SELECT sum(length(hex(a))) FROM t"`)
	if status != 0 || output != "32000000\n" {
		t.Errorf("got status %d and %q", status, output)
	}
}

func TestMemoryIsGivenBackAfterEachRun(t *testing.T) {
	const fill = `sqlite3 -column :memory: "CREATE TABLE t AS SELECT zeroblob(1000) FROM generate_series(1, 800); VACUUM"`
	if status, output := runWithLittleMemory(t, "for i in {1..10}; do "+fill+"; done"); status != 0 {
		t.Errorf("got status %d and %q", status, output)
	}
}

func TestAnInterruptedWriterLeavesTheDatabaseWholeAndUnlocked(t *testing.T) {
	for name, query := range map[string]string{
		"between steps": "SELECT count(*) FROM generate_series(1, 1e18)",
		// This takes a second or two, and nothing can stop it.
		"inside one call": "SELECT instr(printf('%.*c', 500000, 'a'), printf('%.*c', 250000, 'a') || 'b')",
	} {
		t.Run(name, func(t *testing.T) {
			store := storetest.New(t)
			shelltest.Run(t, store, `sqlite3 /tmp/a.db 'CREATE TABLE t(a); INSERT INTO t VALUES(1)'`)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			_, err := shellbackend.Run(ctx, `sqlite3 /tmp/a.db 'PRAGMA cache_size=5; BEGIN' \
				'INSERT INTO t SELECT zeroblob(4000) FROM generate_series(1, 50)' '.shell echo' "`+query+`" COMMIT`,
				shellbackend.Config{FS: store.FS(), Stdout: delayedCancel(cancel)})
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v", err)
			}
			got, stderr := shelltest.Run(t, store,
				`sqlite3 /tmp/a.db '.timeout 0' 'INSERT INTO t VALUES(2); SELECT count(*) FROM t; PRAGMA integrity_check'`)
			if got.Stdout != "2\nok\n" {
				t.Errorf("got %q and %q", got.Stdout, stderr)
			}
		})
	}
}

// delayedCancel is an output that ends a context soon after it is written to.
type delayedCancel context.CancelFunc

func (c delayedCancel) Write(data []byte) (int, error) {
	time.AfterFunc(20*time.Millisecond, c)
	return len(data), nil
}
