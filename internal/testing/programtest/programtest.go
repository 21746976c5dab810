// Package programtest builds computerfs and computerfsd for the tests that run them.
package programtest

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Build puts the program with the given name in dir, and returns its path.
func Build(dir, name string) (string, error) {
	path := filepath.Join(dir, name)
	// Unlike go build, go run keeps the linked program in the build cache. Here it "runs" it with cp.
	build := exec.Command("go", "run", "-exec", "cp", "github.com/computerfs/computerfs/cmd/"+name, path)
	if printed, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build %s: %w\n%s", name, err, printed)
	}
	return path, nil
}
