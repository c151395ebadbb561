package lex

import "fmt"

// Error is a problem in the source, with its position.
type Error struct {
	Pos Pos
	Msg string
}

// Errorf makes an Error.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{pos, fmt.Sprintf(format, args...)}
}

// Fail reports a problem in the source. It panics with an *Error, which the nearest
// Try recovers.
func Fail(pos Pos, format string, args ...any) {
	panic(Errorf(pos, format, args...))
}

// Try runs f. If f calls Fail, Try returns that error.
func Try(f func()) (err *Error) {
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		failure, ok := r.(*Error)
		if !ok {
			panic(r)
		}
		err = failure
	}()
	f()
	return nil
}
