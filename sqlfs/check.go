package sqlfs

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const (
	maxProblemsOfAKind = 20
	unfinished         = "a check could not finish: "
)

// rules are queries for rows that break one, each giving a sentence.
var rules = []string{
	`SELECT printf('entry %Q of directory %d names inode %d, which is missing', name, parent, inode)
		FROM entries WHERE inode NOT IN (SELECT id FROM inodes)`,
	`SELECT printf('entry %Q lies in inode %d, which is no directory', name, entries.parent)
		FROM entries LEFT JOIN inodes ON id = entries.parent WHERE mode IS NULL OR mode >> 12 != 4`,
	`WITH RECURSIVE reached(id) AS (SELECT 1 UNION SELECT ` + sqlBaseDir + `
			UNION SELECT inode FROM entries JOIN reached ON parent = id)
		SELECT printf('inode %d cannot be reached from the root', id)
		FROM inodes WHERE links != 0 AND id NOT IN reached`,
	`SELECT printf('inode %d has a link count of %d, and %d links', id, links, actual) FROM (
		SELECT id, links, iif(mode >> 12 = 4,
			2 * (id IN (1, ` + sqlBaseDir + `))
			+ 2 * (SELECT count(*) FROM entries WHERE inode = self.id) + (SELECT count(*)
				FROM entries JOIN inodes ON id = inode WHERE entries.parent = self.id AND mode >> 12 = 4),
			(SELECT count(*) FROM entries WHERE inode = self.id)) AS actual
		FROM inodes AS self) WHERE links != actual`,
	`SELECT printf('directory %d is named in %d, which is not its parent', id, entries.parent)
		FROM entries JOIN inodes ON id = inode WHERE mode >> 12 = 4 AND entries.parent != inodes.parent`,
	`SELECT printf('inode %d counts its extents wrongly', id) FROM inodes
		WHERE extents != (SELECT count(*) FROM extents WHERE inode = id)`,
	// A seal covers a key's value and not its type, which a lookup also needs.
	`SELECT printf('block %d of inode %d has a key that is no integer', position, inode) FROM (
		SELECT inode, position FROM extents UNION ALL SELECT inode, position FROM saved_extents)
		WHERE typeof(inode) != 'integer' OR typeof(position) != 'integer'`,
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
			owner != 1 AND owner / 2 NOT IN (SELECT id FROM commands WHERE kept = 1))`,
	`SELECT printf('snapshot %Q lacks inode %d', snapshots.name, inode)
		FROM snapshots JOIN saved_entries AS saved ON owner = -snapshots.id
		WHERE inode != 0 AND inode < next_inode AND inode NOT IN (SELECT id FROM inodes) AND NOT EXISTS
			(SELECT 1 FROM saved_inodes WHERE owner IN (SELECT -id FROM snapshots) AND id = saved.inode)`,
	`SELECT 'the inode counters are wrong' FROM workspace
		WHERE inodes != (SELECT count(*) FROM inodes) OR next_inode <= (SELECT max(id) FROM inodes)`,
}

// Check verifies SQLite's own structure, the tree, every count and every checksum, history
// included. It returns a sentence for each fault and for each path that is lost, and changes nothing.
func (s *Store) Check(ctx context.Context) (problems []string, err error) {
	diagnosis, err := s.Diagnose(ctx)
	problems = diagnosis.Faults
	for _, loss := range diagnosis.Losses {
		problems = append(problems, loss.Path+": "+loss.Reason)
	}
	if more := diagnosis.LossCount - len(diagnosis.Losses); more > 0 {
		problems = append(problems, fmt.Sprintf("and %d more damaged paths", more))
	}
	return problems, err
}

// Diagnose is Check, and also says which snapshots and history the faults affect.
func (s *Store) Diagnose(ctx context.Context) (diagnosis Diagnosis, err error) {
	err = s.scan(ctx, func(t *transaction) error {
		structure := t.runChecks(ctx, structureChecks(), nil)
		diagnosis.Faults = t.runChecks(ctx, contentChecks, structure)
		if ctx.Err() != nil || len(diagnosis.Faults) == 0 {
			return ctx.Err()
		}
		diagnosis.OnlyContent = len(structure) == 0
		return t.assess(ctx, &diagnosis)
	})
	return diagnosis, err
}

// check calls report with each fault that it finds, until report returns false.
type check func(t *transaction, report func(string) bool)

var contentChecks = []check{(*transaction).checkInodes, (*transaction).checkChunks}

func structureChecks() []check {
	checks := []check{(*transaction).checkPages, (*transaction).checkUsage, (*transaction).checkSeals}
	for _, rule := range rules {
		checks = append(checks, func(t *transaction, report func(string) bool) {
			for row := range t.rows(rule) {
				if !report(row.ColumnText(0)) {
					return
				}
			}
		})
	}
	return checks
}

// runChecks appends the faults that the checks find. A page that cannot be read ends one check,
// and the others still tell what they can.
func (t *transaction) runChecks(ctx context.Context, checks []check, faults []string) []string {
	for _, run := range checks {
		limit := len(faults) + maxProblemsOfAKind
		err := t.run(func(t *transaction) error {
			run(t, func(fault string) bool {
				faults = append(faults, fault)
				return len(faults) < limit
			})
			return nil
		})
		if ctx.Err() != nil {
			break
		}
		if err != nil && !slices.Contains(faults, unfinished+reasonOf(err)) {
			faults = append(faults, unfinished+reasonOf(err))
		}
	}
	return faults
}

// checkPages runs SQLite's own check, which puts many faults in one row, under a heading.
func (t *transaction) checkPages(report func(string) bool) {
	for row := range t.rows("SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'") {
		for line := range strings.SplitSeq(row.ColumnText(0), "\n") {
			if !strings.HasPrefix(line, "***") && !report("SQLite: "+line) {
				return
			}
		}
	}
}

func (t *transaction) checkUsage(report func(string) bool) {
	actual := t.savedRowBytes(minOwner) + t.logBytes() + t.liveBytes("main")
	if used := t.loadCounters().used; used != actual {
		report(fmt.Sprintf("usage is recorded as %d bytes, and is %d", used, actual))
	}
}

func (t *transaction) checkInodes(report func(string) bool) {
	for row := range t.rows(`SELECT id, checksum, data FROM inodes WHERE data IS NOT NULL
		UNION ALL SELECT id, checksum, data FROM saved_inodes WHERE data IS NOT NULL`) {
		if checksum(columnBytes(row, 2)) != row.ColumnInt64(1) &&
			!report(fmt.Sprintf("the content of inode %d fails its checksum", row.ColumnInt64(0))) {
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
		if !report(fmt.Sprintf("chunk %d fails its checksum", row.ColumnInt64(0))) {
			return
		}
	}
}
