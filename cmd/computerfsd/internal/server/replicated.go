package server

import (
	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// replicated is a workspace as a [replica.Workspace].
type replicated struct{ *computerfs.Workspace }

func (r replicated) SetSetting(name, value string) error {
	return lowlevel.FS.SetSetting(r.FS(), name, value)
}
