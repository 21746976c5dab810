package shellbackend_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

// The tables are model-written, without sight of the commands' code.
func TestEverydayWorkGetsTheRealToolsAnswers(t *testing.T) { shelltest.RunTables(t) }
