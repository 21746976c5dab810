// Package computerfs gives an agent a durable workspace: files in one SQLite file, an embedded
// bash with GNU-style programs and git, and an undo for every command.
//
//	workspace, err := computerfs.Open("agent.db", nil)
//	if err != nil {
//		return err
//	}
//	defer workspace.Close()
//	result, err := workspace.Exec(ctx, computerfs.Request{Script: "echo hi > a; wc -c a"})
//
// A script reaches nothing but its workspace, unless [Options] grant more.
//
// # Reading the source
//
// This package joins the others, so most methods of [Workspace] only pass a call on. Its own work is
// to run a script as a command of the log. A [Request] goes through these files:
//
//	exec.go        takes the request, and captures the output
//	supervisor.go  watches it, if it has a session (session_state.go) or may become a job (job*.go)
//	task.go        runs it, here or in a worker process of a [Pool] (pool.go, worker*.go)
//	record.go      begins and ends its entry in the log
//	backend.go     hands the script to the embedded shell, or to the Linux backend (linux.go)
//
// Two pairs of names are easy to confuse. A [Job] is a script as a [Backend] gets it, while a
// [BackgroundJob] is what the manual calls a job. A [Session] is one long-lived shell for a prompt, while
// [Request.Session] names what the manual calls a session.
package computerfs
