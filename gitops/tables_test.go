package gitops_test

import (
	"testing"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func TestTables(t *testing.T) { shelltest.RunTablesInMemory(t, gitops.Command(gitops.Options{})) }
