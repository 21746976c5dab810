package transfer_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A host directory goes in, a script works on it, and the result comes out.
func Example() {
	ctx := context.Background()
	host, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(host)
	project := filepath.Join(host, "project")
	check(os.Mkdir(project, 0o755))
	check(os.WriteFile(filepath.Join(project, "fruit.txt"), []byte("pear\napple\n"), 0o644))
	check(os.WriteFile(filepath.Join(project, "debug.log"), nil, 0o644))

	workspace, err := computerfs.Open(filepath.Join(host, "agent.db"), nil)
	check(err)
	defer workspace.Close()

	// Inside Change, the import is a command of the log. With workspace.FS() it would not be.
	imported, err := workspace.Change(ctx, "import project", func(files *sqlfs.FS) error {
		_, err := transfer.Import(ctx, files, project, "project", transfer.Options{Exclude: []string{"*.log"}})
		return err
	})
	check(err)
	fmt.Println(imported.Changes)

	_, err = workspace.Exec(ctx, computerfs.Request{Script: "sort project/fruit.txt > project/sorted.txt"})
	check(err)

	result := filepath.Join(host, "result")
	totals, err := transfer.Export(ctx, workspace.FS(), "project", result, transfer.Options{})
	check(err)
	sorted, err := os.ReadFile(filepath.Join(result, "sorted.txt"))
	check(err)
	fmt.Printf("%d files\n%s", totals.Files, sorted)
	// Output:
	// [{/workspace/project added} {/workspace/project/fruit.txt added}]
	// 2 files
	// apple
	// pear
}
