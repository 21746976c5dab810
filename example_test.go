package computerfs_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/command"
)

// scratch opens a workspace that done removes.
func scratch(options *computerfs.Options) (workspace *computerfs.Workspace, done func()) {
	dir := must(os.MkdirTemp("", "example"))
	workspace = must(computerfs.Open(filepath.Join(dir, "agent.db"), options))
	return workspace, func() {
		check(workspace.Close())
		check(os.RemoveAll(dir))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

var ctx = context.Background()

func Example() {
	workspace, done := scratch(nil)
	defer done()

	check(workspace.FS().WriteFile("fruit.txt", []byte("pear\napple\n"), 0o644))
	result := must(workspace.Exec(ctx, computerfs.Request{Script: "sort fruit.txt | tee sorted.txt"}))
	fmt.Print(result.Stdout, result.Changes)
	// Output:
	// apple
	// pear
	// [{/workspace/sorted.txt added}]
}

func Example_undo() {
	workspace, done := scratch(nil)
	defer done()

	must(workspace.Exec(ctx, computerfs.Request{Script: "echo port=80 > app.conf"}))
	mistake := must(workspace.Exec(ctx, computerfs.Request{Script: "sed -i s/80/81/ app.conf"}))
	check(workspace.WriteDiff(ctx, os.Stdout, mistake.ID))
	must(workspace.Undo(ctx, mistake.ID, false))
	fmt.Printf("%s", must(workspace.FS().ReadFile("app.conf")))
	// Output:
	// diff --git a/app.conf b/app.conf
	// index 899fe75..2eb16ae 100644
	// --- a/app.conf
	// +++ b/app.conf
	// @@ -1 +1 @@
	// -port=80
	// +port=81
	// port=80
}

func Example_snapshots() {
	workspace, done := scratch(nil)
	defer done()

	must(workspace.Exec(ctx, computerfs.Request{Script: "mkdir src; touch src/main.go"}))
	check(workspace.CreateSnapshot(ctx, "good"))
	must(workspace.Exec(ctx, computerfs.Request{Script: "rm -rf src"}))
	fmt.Println(must(workspace.RestoreSnapshot(ctx, "good")).Changes)
	// Output: [{/workspace/src added} {/workspace/src/main.go added}]
}

func Example_customCommand() {
	shout := command.Command{Name: "shout", Usage: "[FILE]...", Summary: "Print in capitals.",
		Run: func(env *command.Env) error {
			names, err := env.Parse()
			if err != nil {
				return err
			}
			return env.EachInput(names, func(input *command.Input) error {
				text, err := io.ReadAll(input)
				env.Stdout.Text(strings.ToUpper(string(text)))
				return err
			})
		}}
	workspace, done := scratch(&computerfs.Options{Commands: []command.Command{shout}})
	defer done()

	must(workspace.Exec(ctx, computerfs.Request{Script: "echo hello | shout", Stdout: os.Stdout}))
	// Output: HELLO
}

func ExampleNewPool() {
	workers := computerfs.NewPool(8)
	defer workers.Close()
	workspace, done := scratch(&computerfs.Options{Workers: workers})
	defer done()

	result := must(workspace.Exec(ctx, computerfs.Request{Script: "echo from another process"}))
	fmt.Print(result.Stdout)
	// Output: from another process
}

func ExampleLogObserver() {
	withoutTimes := func(_ []string, attribute slog.Attr) slog.Attr {
		if attribute.Key == slog.TimeKey || attribute.Key == "duration" {
			return slog.Attr{}
		}
		return attribute
	}
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTimes}))
	workspace, done := scratch(&computerfs.Options{Observer: computerfs.LogObserver(logger)})
	defer done()

	must(workspace.Exec(ctx, computerfs.Request{Script: "mkdir docs"}))
	// Output: level=INFO msg=exec script="mkdir docs" backend=shell id=1 status=0
}
