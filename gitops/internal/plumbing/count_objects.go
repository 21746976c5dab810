package plumbing

import (
	"fmt"
	"path"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func countObjects(git *repo.Session) error {
	var verbose, human bool
	git.Parse(
		command.Flag("-v --verbose", &verbose, "count the packed ones too"),
		command.Flag("-H --human-readable", &human, "print sizes with units"),
	)
	r := git.Repo()
	var loose, packs, looseBytes, packBytes int64
	for _, dir := range lockfile.List(r.FS, r.Objects.Dir()) {
		for _, file := range lockfile.List(r.FS, r.Objects.Dir()+"/"+dir.Name) {
			switch extension := path.Ext(file.Name); {
			case len(dir.Name) == 2:
				loose, looseBytes = loose+1, looseBytes+512*file.Blocks
			case extension == ".pack":
				packs, packBytes = packs+1, packBytes+file.Size
			case extension == ".idx":
				packBytes += file.Size
			}
		}
	}
	size := func(bytes int64) string { return strconv.FormatInt(bytes/1024, 10) }
	unit := " kilobytes"
	if human {
		size, unit = humanSize, ""
	}
	if !verbose {
		git.Stdout.Printf("%d objects, %s%s\n", loose, size(looseBytes), unit)
		return nil
	}
	git.Stdout.Printf("count: %d\nsize: %s\nin-pack: %d\npacks: %d\nsize-pack: %s\n",
		loose, size(looseBytes), r.Objects.PackedCount(), packs, size(packBytes))
	return nil
}

func humanSize(bytes int64) string {
	for i, unit := range [...]string{"GiB", "MiB", "KiB"} {
		if scale := int64(1) << (30 - 10*i); bytes > scale {
			return fmt.Sprintf("%.2f %s", float64(bytes)/float64(scale), unit)
		}
	}
	return repo.Plural(int(bytes), "byte")
}
