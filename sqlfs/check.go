package sqlfs

import (
	"context"
	"fmt"
	"strings"
)

const maxProblemsOfAKind = 20

// rules are queries for rows that break one, each giving a sentence.
var rules = []string{
	`SELECT 'SQLite: ' || integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'`,
	`SELECT printf('entry %Q of directory %d names inode %d, which is missing', name, parent, inode)
		FROM entries WHERE inode NOT IN (SELECT id FROM inodes)`,
	`SELECT printf('entry %Q lies in inode %d, which is no directory', name, entries.parent)
		FROM entries LEFT JOIN inodes ON id = entries.parent WHERE mode IS NULL OR mode >> 12 != 4`,
	`WITH RECURSIVE reached(id) AS (SELECT 1 UNION SELECT inode FROM entries JOIN reached ON parent = id)
		SELECT printf('inode %d cannot be reached from the root', id)
		FROM inodes WHERE links != 0 AND id NOT IN reached`,
	`SELECT printf('inode %d has a link count of %d, and %d links', id, links, actual) FROM (
		SELECT id, links, iif(mode >> 12 = 4,
			2 * (id = 1) + 2 * (SELECT count(*) FROM entries WHERE inode = self.id) + (SELECT count(*)
				FROM entries JOIN inodes ON id = inode WHERE entries.parent = self.id AND mode >> 12 = 4),
			(SELECT count(*) FROM entries WHERE inode = self.id)) AS actual
		FROM inodes AS self) WHERE links != actual`,
	`SELECT printf('directory %d is named in %d, which is not its parent', id, entries.parent)
		FROM entries JOIN inodes ON id = inode WHERE mode >> 12 = 4 AND entries.parent != inodes.parent`,
	`SELECT printf('inode %d counts its extents wrongly', id) FROM inodes
		WHERE extents != (SELECT count(*) FROM extents WHERE inode = id)`,
	`SELECT printf('block %d of inode %d is out of place', position, inode)
		FROM extents LEFT JOIN inodes ON inodes.id = inode LEFT JOIN chunks ON chunks.id = chunk
		WHERE mode IS NULL OR mode >> 12 != 8 OR chunks.id IS NULL OR position * 65536 + chunks.size > inodes.size`,
	`SELECT printf('the bytes in the row of inode %d are out of place', id) FROM inodes AS self
		WHERE mode >> 12 = 8 AND data IS NOT NULL AND (data_at + length(data) > size OR data_at % 65536 != ifnull((
			SELECT size FROM extents JOIN chunks ON id = chunk WHERE inode = self.id AND position = data_at / 65536), 0))`,
	`SELECT printf('chunk %d has a reference count that is off by %d', id, sum(refs)) FROM (
		SELECT id, refs FROM chunks UNION ALL SELECT chunk, -1 FROM extents
		UNION ALL SELECT chunk, -1 FROM saved_extents WHERE chunk != 0) GROUP BY id HAVING sum(refs) != 0`,
	`SELECT printf('content %d belongs to no chunk', id) FROM contents WHERE id NOT IN (SELECT id FROM chunks)`,
	`SELECT printf('history is kept for owner %d, which is gone', owner) FROM (
		SELECT owner FROM saved_inodes UNION SELECT owner FROM saved_entries UNION SELECT owner FROM saved_extents
		UNION SELECT 2 * command FROM changes)
		WHERE iif(owner < 0, -owner NOT IN (SELECT id FROM snapshots),
			owner / 2 NOT IN (SELECT id FROM commands WHERE kept = 1))`,
	`SELECT printf('snapshot %Q lacks inode %d', snapshots.name, inode)
		FROM snapshots JOIN saved_entries AS saved ON owner = -snapshots.id
		WHERE inode != 0 AND inode < next_inode AND inode NOT IN (SELECT id FROM inodes) AND NOT EXISTS
			(SELECT 1 FROM saved_inodes WHERE owner IN (SELECT -id FROM snapshots) AND id = saved.inode)`,
	`SELECT 'the inode counters are wrong' FROM workspace
		WHERE inodes != (SELECT count(*) FROM inodes) OR next_inode <= (SELECT max(id) FROM inodes)`,
}

// Check verifies SQLite's own structure, the tree, every count and every checksum, history
// included. It returns a sentence for each fault, and changes nothing.
func (s *Store) Check(ctx context.Context) (problems []string, err error) {
	err = s.scan(ctx, func(t *transaction) error {
		checks := []func(*transaction, func(string) bool){
			(*transaction).checkUsage, (*transaction).checkInodes, (*transaction).checkChunks, (*transaction).checkSeals,
		}
		for _, rule := range rules {
			checks = append(checks, func(t *transaction, report func(string) bool) {
				for row := range t.rows(rule) {
					if !report(row.ColumnText(0)) {
						return
					}
				}
			})
		}
		for _, check := range checks {
			limit := len(problems) + maxProblemsOfAKind
			// A page that cannot be read ends one check, and the others still tell what they can.
			err := t.run(func(t *transaction) error {
				check(t, func(problem string) bool {
					problems = append(problems, problem)
					return len(problems) < limit
				})
				return nil
			})
			if ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				problems = append(problems, "a check could not finish: "+strings.TrimSuffix(err.Error(), checkHint))
			}
		}
		return nil
	})
	return problems, err
}

func (t *transaction) checkUsage(report func(string) bool) {
	actual := t.savedRowBytes(minOwner) + t.logBytes() +
		t.number("SELECT sum("+sqlInodeCost+") FROM inodes") +
		t.number("SELECT sum("+sqlEntryCost+") FROM entries") +
		t.number("SELECT count(*) FROM extents")*extentCost +
		t.number("SELECT sum(size + ?) FROM chunks", int64(chunkCost))
	if used := t.loadCounters().used; used != actual {
		report(fmt.Sprintf("usage is recorded as %d bytes, and is %d", used, actual))
	}
}

func (t *transaction) checkInodes(report func(string) bool) {
	for row := range t.rows(`SELECT id, checksum, data FROM inodes WHERE data IS NOT NULL
		UNION ALL SELECT id, checksum, data FROM saved_inodes WHERE data IS NOT NULL`) {
		if checksum(columnBytes(row, 2)) != row.ColumnInt64(1) &&
			!report("the content of "+t.describeInode(Ino(row.ColumnInt64(0)))+" fails its checksum") {
			return
		}
	}
}

func (t *transaction) checkChunks(report func(string) bool) {
	buffer := make([]byte, chunkSize+1)
	for row := range t.rows("SELECT id, checksum, size, data FROM chunks LEFT JOIN contents USING(id)") {
		data := buffer[:row.ColumnBytes(3, buffer)]
		if checksum(data) == row.ColumnInt64(1) && int64(len(data)) == row.ColumnInt64(2) {
			continue
		}
		id, user := row.ColumnInt64(0), "history"
		if ino := t.number("SELECT inode FROM extents WHERE chunk = ?", id); ino != 0 {
			user = t.describeInode(Ino(ino))
		}
		if !report(fmt.Sprintf("chunk %d, of %s, fails its checksum", id, user)) {
			return
		}
	}
}

func (t *transaction) describeInode(ino Ino) string {
	for _, path := range t.tree(nil).paths(ino) {
		return path
	}
	return fmt.Sprint("inode ", ino)
}
