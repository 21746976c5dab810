package server

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyADirectoryOfManyWorkspacesIsNotMeasuredEachTime(t *testing.T) {
	t.Parallel()
	meter := dirMeter{dir: t.TempDir()}
	made := 0
	addAndWant := func(count int, now time.Time, want int) {
		t.Helper()
		for range count {
			made++
			if err := os.WriteFile(filepath.Join(meter.dir, fmt.Sprint(made, fileSuffix)), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := meter.size(now); err != nil || got.workspaces != want {
			t.Fatalf("of %d files, got %+v, %v; want %d", made, got, err, want)
		}
	}
	start := time.Now()
	addAndWant(1, start, 1)
	addAndWant(fewWorkspaces, start, fewWorkspaces+1)
	addAndWant(1, start, fewWorkspaces+1)
	addAndWant(0, time.Now().Add(measureInterval), fewWorkspaces+2)
}

func TestADeletedCopyMakesRoomForTheOthers(t *testing.T) {
	t.Parallel()
	counted := copies{limit: 10, known: map[string]storedFile{}}
	counted.add(storedFile{name: "oldest", bytes: 4})
	counted.add(storedFile{name: "deleted", bytes: 4})
	counted.forget("deleted")
	counted.add(storedFile{name: "newest", bytes: 4})
	if file, found := counted.next(); found {
		t.Errorf("%s would be evicted, though 8 bytes of 10 are used", file.name)
	}
}
