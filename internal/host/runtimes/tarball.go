package runtimes

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Pyodide's package on npm, and the CPython in it.
const (
	packageName   = "pyodide@314.0.7"
	packedName    = "pyodide-314.0.7.tgz"
	tarballSum    = "66b7949e5a0cba2250b586d7e368bf12fb482800748d182c4618254b685ffaa0"
	pythonVersion = "3.14.2"
)

// readTarball returns the package, if that is what the file has.
func readTarball(name string) ([]byte, error) {
	const largest = 16 << 20
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, largest))
	if err != nil {
		return nil, err
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(content)); sum != tarballSum {
		return nil, fmt.Errorf("%s is not npm's %s: its SHA-256 hash should be %s", name, packageName, tarballSum)
	}
	return content, nil
}

// fetchTarball has npm get the package, by the user's own settings for it.
func fetchTarball(ctx context.Context, scratch string) ([]byte, error) {
	npm := exec.CommandContext(ctx, "npm", "pack", "--ignore-scripts", "--loglevel=error", packageName)
	npm.Dir = scratch
	if output, err := npm.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("npm pack %s: %w\n%s", packageName, err, strings.TrimSpace(string(output)+
			"\nGet "+packedName+" elsewhere, and run: computerfs runtime install python "+packedName))
	}
	name := filepath.Join(scratch, packedName)
	defer os.Remove(name)
	return readTarball(name)
}

// unpack returns one of the package's files.
func unpack(tarball []byte, name string) ([]byte, error) {
	expanded, err := gzip.NewReader(bytes.NewReader(tarball))
	if err != nil {
		return nil, err
	}
	for archive := tar.NewReader(expanded); ; {
		header, err := archive.Next()
		if err != nil {
			return nil, fmt.Errorf("looking for %s in the package: %w", name, err)
		}
		if header.Name == "package/"+name {
			return io.ReadAll(archive)
		}
	}
}
