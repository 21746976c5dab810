package curl

import (
	"errors"
	"fmt"
)

// code is one of curl's exit statuses.
type code int

const (
	codeProtocol      code = 1
	codeUsage         code = 2
	codeURL           code = 3
	codeResolve       code = 6
	codeConnect       code = 7
	codeStrangeReply  code = 8
	codePartial       code = 18
	codeHTTP          code = 22
	codeWrite         code = 23
	codeRead          code = 26
	codeTimeout       code = 28
	codeRange         code = 33
	codeHandshake     code = 35
	codeFile          code = 37
	codeRedirects     code = 47
	codeEmptyReply    code = 52
	codeSend          code = 55
	codeReceive       code = 56
	codeCertificate   code = 60
	codeEncoding      code = 61
	codeTooLarge      code = 63
	codeAuthorityFile code = 77
)

// failure ends a transfer.
type failure struct {
	code    code
	message string
	// refused marks a missing grant. Retrying is useless, and -s does not hide it: an agent would
	// otherwise see a silent failure that no real network gives.
	refused bool
}

func (f *failure) Error() string { return f.message }

func fail(code code, format string, args ...any) error {
	return &failure{code: code, message: fmt.Sprintf(format, args...)}
}

// failureOf returns the zero failure for nil. An error with no code of its own is the connection's.
func failureOf(err error) failure {
	if known, ok := errors.AsType[*failure](err); ok {
		return *known
	}
	if err != nil {
		return failure{code: codeReceive, message: "Failure when receiving data from the peer: " + err.Error()}
	}
	return failure{}
}

// report prints how a transfer ended, and makes that the command's status.
func (s *session) report(err error) {
	s.env.CheckInterrupt()
	failed := failureOf(err)
	s.env.Status = int(failed.code)
	if err != nil && (!s.silent || s.showError || failed.refused) {
		s.env.Warnf("(%d) %s", failed.code, failed.message)
	}
}

func (s *session) warnf(format string, args ...any) {
	if !s.silent {
		fmt.Fprintf(s.env.Stderr(), "Warning: "+format+"\n", args...)
	}
}
