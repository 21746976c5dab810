package housekeeping

import (
	"fmt"
	"strconv"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/repo"
)

func countObjects(git *repo.Session) error {
	var verbose, human bool
	git.Parse(
		command.Flag("-v --verbose", &verbose, "count the packed ones too"),
		command.Flag("-H --human-readable", &human, "print sizes with units"),
	)
	r := git.Repo()
	inventory := r.Objects.Inventory()
	var alsoPacked, looseBytes, packBytes, garbageBytes int64
	for id, attr := range inventory.Loose {
		looseBytes += 512 * attr.Blocks
		if r.Objects.IsPacked(id) {
			alsoPacked++
		}
	}
	for _, pack := range inventory.Packs {
		packBytes += pack.Size
	}
	for _, attr := range inventory.Garbage {
		garbageBytes += attr.Size
	}
	loose, packs := len(inventory.Loose), len(inventory.Packs)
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
	git.Stdout.Printf("prune-packable: %d\ngarbage: %d\nsize-garbage: %s\n",
		alsoPacked, len(inventory.Garbage), size(garbageBytes))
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
