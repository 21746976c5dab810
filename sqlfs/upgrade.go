package sqlfs

import (
	"errors"
	"fmt"
	"syscall"
	"time"
)

// olderUserPatience is how long an upgrade waits for a process of an older release to end.
const olderUserPatience = 3 * time.Second

// upgrade turns format 1 into format 2, in one transaction. An older release checks the format only
// as it opens the file, and would go on writing. So this needs the file to itself.
func (t *transaction) upgrade() error {
	defer t.store.side.ShowProgress()()
	t.conn.SetBusyTimeout(olderUserPatience)
	defer t.conn.SetBusyTimeout(busyTimeout)
	t.pragma("locking_mode=EXCLUSIVE")
	err := t.run(func(t *transaction) error {
		t.exec("BEGIN IMMEDIATE")
		t.addSeals()
		t.script(`
			DROP INDEX kept_commands;
			CREATE INDEX kept_commands ON commands(incidental, id) WHERE kept = 1;
			CREATE INDEX unconcluded_commands ON commands(id) WHERE changes IS NULL;
			ALTER TABLE workspace ADD COLUMN label;`)
		t.saveFirstLabel()
		t.pragma(fmt.Sprint("user_version=", FormatVersion))
		t.exec("COMMIT")
		return nil
	})
	if errors.Is(err, syscall.EBUSY) {
		return &Failure{syscall.EBUSY, "cannot upgrade the workspace's format while an older computerfs, " +
			"or another program, has it open: stop that, or unmount it, and try again"}
	}
	if err != nil {
		return err
	}
	t.pragma("locking_mode=NORMAL") // the next read lets go of the file
	return nil
}

func (t *transaction) addSeals() {
	t.defineSeals()
	for _, table := range sealedTables {
		t.script(fmt.Sprintf("ALTER TABLE %s ADD COLUMN seal; UPDATE %[1]s SET seal = %s;", table.name, table.seal))
	}
}

// showAsUpgraded lets a connection read a file of format 1 that cannot be written.
func (t *transaction) showAsUpgraded() {
	t.defineSeals()
	for _, table := range sealedTables {
		t.script(fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT *, %s AS seal FROM main.%[1]s;", table.name, table.seal))
	}
}

// showAsStored undoes showAsUpgraded, whose views VACUUM would take for the tables.
func (t *transaction) showAsStored() {
	for _, table := range sealedTables {
		t.script("DROP VIEW temp." + table.name + ";")
	}
}
