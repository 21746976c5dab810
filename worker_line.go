package computerfs

import (
	"errors"

	"github.com/computerfs/computerfs/internal/host/worker"
	"github.com/computerfs/computerfs/shellbackend"
)

// A task in a worker and its owner call each other's methods over a [worker.Line].
type (
	question struct {
		Method      method
		PID, Signal int
		Ended       workerResult
		JobID       int64
	}
	reply struct {
		ID        int64
		Found     bool
		Processes []shellbackend.Process
		Error     string
	}
	method int
)

const (
	methodSignal method = iota
	methodRegister
	methodAdmit
	methodHandOver
	methodList
)

func ask(line *worker.Line, asked question) (reply, error) {
	answer, err := line.Ask(asked)
	if err != nil {
		return reply{}, err
	}
	replied := answer.(reply)
	if replied.Error != "" {
		return reply{}, errors.New(replied.Error)
	}
	return replied, nil
}

func listen(line *worker.Line, answer func(question) (reply, error)) {
	line.Listen(func(asked any) any {
		replied, err := answer(asked.(question))
		if err != nil {
			replied.Error = err.Error()
		}
		return replied
	})
}

func askToSignal(line *worker.Line, pid, number int) bool {
	replied, err := ask(line, question{Method: methodSignal, PID: pid, Signal: number})
	return err == nil && replied.Found
}

func askToList(line *worker.Line) []shellbackend.Process {
	replied, _ := ask(line, question{Method: methodList}) // a task that has ended has none
	return replied.Processes
}

// remoteControl is a task in a worker, as its owner sees it.
type remoteControl struct{ line *worker.Line }

func (c remoteControl) register() (int64, error) {
	replied, err := ask(c.line, question{Method: methodRegister})
	return replied.ID, err
}

func (c remoteControl) signal(pid, number int) bool { return askToSignal(c.line, pid, number) }

func (c remoteControl) processes() []shellbackend.Process { return askToList(c.line) }

// remoteOwner is a task's owner, as its worker sees it.
type remoteOwner struct {
	line   *worker.Line
	worker *workerState
}

func (o remoteOwner) started(control control) {
	listen(o.line, func(asked question) (reply, error) {
		if asked.Method == methodSignal {
			return reply{Found: control.signal(asked.PID, asked.Signal)}, nil
		}
		if asked.Method == methodList {
			return reply{Processes: control.processes()}, nil
		}
		id, err := control.register()
		return reply{ID: id}, err
	})
}

func (o remoteOwner) admit() error {
	_, err := ask(o.line, question{Method: methodAdmit})
	return err
}

func (o remoteOwner) handOver(ended report, jobID int64) {
	// If the owner has gone, the task is cancelled.
	_, _ = ask(o.line, question{Method: methodHandOver, Ended: o.worker.describe(ended, nil), JobID: jobID})
}

func (o remoteOwner) signal(pid, number int) bool { return askToSignal(o.line, pid, number) }

func (o remoteOwner) otherProcesses() []shellbackend.Process { return askToList(o.line) }
