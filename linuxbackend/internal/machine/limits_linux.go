package machine

import (
	"os/exec"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/linuxbackend/internal/cgroup"
)

// bound gives a guest that has not started its cgroups. They are to be removed when it has gone.
func (m *Machine) bound(guest *exec.Cmd) (remove func()) {
	group := cgroup.New(m.bounds.Limits)
	m.bounds = group.Bounds
	if group.Birthplace != nil {
		guest.SysProcAttr.UseCgroupFD = true
		guest.SysProcAttr.CgroupFD = int(group.Birthplace.Fd())
	}
	const priorityOfNiceZero = 20
	if priority, err := unix.Getpriority(unix.PRIO_PROCESS, 0); err == nil {
		m.bounds.Nice = priorityOfNiceZero - priority
	}
	return group.Remove
}

// favourGuest lets process 1 outrun a fork bomb. That matters for root with no cgroup, whose
// processes the kernel does not cap.
func (m *Machine) favourGuest() {
	const bestNice = -20
	if m.bounds.ProcessDir == "" {
		_ = unix.Setpriority(unix.PRIO_PGRP, m.pid, bestNice) // as a rule, only root may
	}
}
