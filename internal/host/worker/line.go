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
	answers chan []byte
	asking  sync.Mutex // held from a question to its answer

	// answer is set before listening is closed.
	answer    func(question []byte) []byte
	listening chan struct{}
}

func newLine(link *jobLink, ended <-chan struct{}) *Line {
	return &Line{link: link, ended: ended, answers: make(chan []byte, 1), listening: make(chan struct{})}
}

// Listen says how to answer the other end's questions, which wait until then. It is called once.
func (l *Line) Listen(answer func(question []byte) []byte) {
	l.answer = answer
	close(l.listening)
}

// Ask puts a question to the other end, and waits for the answer.
func (l *Line) Ask(question []byte) ([]byte, error) {
	l.asking.Lock()
	defer l.asking.Unlock()
	if l.link.send(kindQuestion, question) != nil {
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
	if received.kind == kindAnswer {
		select {
		case l.answers <- received.data:
		default:
		}
		return
	}
	go func() {
		select {
		case <-l.listening:
			_ = l.link.send(kindAnswer, l.answer(received.data)) // the asker learns of the job's end by itself
		case <-l.ended:
		}
	}()
}
