package search_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/shelltest"
)

func TestCases(t *testing.T) { shelltest.RunTables(t) }
