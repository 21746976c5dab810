package sqlite_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func TestTables(t *testing.T) { shelltest.RunTables(t) }
