package gather

import (
	"encoding/json"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"
)

func TestGoModHasTheTestedVersions(t *testing.T) {
	var build debug.BuildInfo
	var selected string
	for path := range testedVersions {
		listing, err := exec.Command("go", "list", "-m", "-json", path).Output()
		if err != nil {
			t.Fatalf("go list %s: %v", path, err)
		}
		var module debug.Module
		if err := json.Unmarshal(listing, &module); err != nil {
			t.Fatal(err)
		}
		build.Deps = append(build.Deps, &module)
		selected += string(listing)
	}
	if !isTested(&build) {
		t.Fatalf("programs would be built without this layer: see testedVersions. It has %v, and go.mod selects\n%s",
			testedVersions, selected)
	}
}

func TestThisModulesTestsUseTheLayerUnlessItIsDisabled(t *testing.T) {
	if uri := URI("/a"); !strings.HasSuffix(uri, "?vfs="+name) {
		t.Errorf("%s does not use the layer", uri)
	}
	Disabled.Store(true)
	defer Disabled.Store(false)
	if uri := URI("/a"); uri != "file:///a" {
		t.Errorf("%s is not plain file access", uri)
	}
}

func TestOnlyABuildWithTheTestedVersionsUsesTheLayer(t *testing.T) {
	const sqlite, libc, untested = "modernc.org/sqlite", "modernc.org/libc", "v1.999.0"
	module := func(path, version string) *debug.Module { return &debug.Module{Path: path, Version: version} }
	replaced := func(original, by *debug.Module) *debug.Module {
		return &debug.Module{Path: original.Path, Version: original.Version, Replace: by}
	}
	goodSQLite := module(sqlite, testedVersions[sqlite])
	goodLibc := module(libc, testedVersions[libc])
	type modules = []*debug.Module
	for _, c := range []struct {
		name string
		main string
		deps modules
		want bool
	}{
		{"as tested", "example.com/user", modules{goodLibc, goodSQLite, module("example.com/other", untested)}, true},
		{"newer sqlite", "example.com/user", modules{goodLibc, module(sqlite, untested)}, false},
		{"newer libc", "example.com/user", modules{module(libc, untested), goodSQLite}, false},
		{"newer in our own program", ownModule, modules{goodLibc, module(sqlite, untested)}, false},
		{"one not listed", "example.com/user", modules{goodSQLite}, false},
		{"replaced by a directory", "example.com/user", modules{goodLibc, replaced(goodSQLite, module("../sqlite", "(devel)"))}, false},
		{"replaced by a fork", "example.com/user", modules{goodLibc, replaced(goodSQLite, module("example.com/fork", goodSQLite.Version))}, false},
		{"replaced by a newer one", "example.com/user", modules{goodLibc, replaced(goodSQLite, module(sqlite, untested))}, false},
		{"pinned to the tested one", "example.com/user", modules{goodLibc, replaced(module(sqlite, untested), goodSQLite)}, true},
		{"our test binary", ownModule, nil, true},
		{"a user's test binary", "example.com/user", nil, false},
		{"built without modules", "", nil, false},
	} {
		if got := isTested(&debug.BuildInfo{Main: debug.Module{Path: c.main}, Deps: c.deps}); got != c.want {
			t.Errorf("%s: got %t, want %t", c.name, got, c.want)
		}
	}
}
