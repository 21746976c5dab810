package worker

import (
	"errors"
	"sync"
)

// ErrEnded says that a job ended before a question about it was answered.
var ErrEnded = errors.New("the script has ended")

// Line carries questions and answers, both ways, between the two ends of a running job.
// A question arrives after the output that came before it.
type Line struct {
	link    *jobLink
	ended   <-chan struct{}
	answers chan any
	asking  sync.Mutex // held from a question to its answer

	// answer is set before listening is closed.
	answer    func(question any) any
	listening chan struct{}
}

func newLine(link *jobLink, ended <-chan struct{}) *Line {
	return &Line{link: link, ended: ended, answers: make(chan any, 1), listening: make(chan struct{})}
}

// Listen says how to answer the other end's questions, which wait until then. It is called once.
func (l *Line) Listen(answer func(question any) any) {
	l.answer = answer
	close(l.listening)
}

// Ask puts a question to the other end, and waits for the answer.
func (l *Line) Ask(question any) (any, error) {
	l.asking.Lock()
	defer l.asking.Unlock()
	if l.link.send(message{Kind: kindQuestion, Value: question}) != nil {
		return nil, ErrEnded
	}
	select {
	case answer := <-l.answers:
		return answer, nil
	case <-l.ended:
	}
	select {
	case answer := <-l.answers: // it came just before the end
		return answer, nil
	default:
		return nil, ErrEnded
	}
}

// receive takes a question or an answer. It never blocks.
func (l *Line) receive(received message) {
	if received.Kind == kindAnswer {
		select {
		case l.answers <- received.Value:
		default:
		}
		return
	}
	go func() {
		select {
		case <-l.listening:
			answer := message{Kind: kindAnswer, Value: l.answer(received.Value)}
			_ = l.link.send(answer) // the asker learns of the job's end by itself
		case <-l.ended:
		}
	}()
}
