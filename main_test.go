package computerfs_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestMain(m *testing.M) {
	storetest.OverlapWaits()
	m.Run()
}
