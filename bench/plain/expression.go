package main

import (
	"errors"
	"go/constant"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// definitions holds what a workload's lines have named. As a launchexpr.Scope, it lets
// expressions use the integers among them.
type definitions map[string]definition

// integers evaluates expressions that are separated by commas.
func (d definitions) integers(text string) ([]int64, error) {
	if text == "" {
		return nil, nil
	}
	list, err := launchexpr.Parse(text)
	if err != nil {
		return nil, err
	}
	values := make([]int64, list.Len())
	for i := range values {
		e, err := list.Integer(i, d)
		if err != nil {
			return nil, err
		}
		// Every name is a constant, so checking the expression has computed it.
		values[i], _ = constant.Int64Val(e.Info().Value)
	}
	return values, nil
}

// integer evaluates one expression.
func (d definitions) integer(text string) (int64, error) {
	values, err := d.integers(text)
	if err != nil {
		return 0, err
	}
	if len(values) != 1 {
		return 0, errors.New("one number is needed")
	}
	return values[0], nil
}

// Value implements launchexpr.Scope.
func (d definitions) Value(name launchexpr.Span, fields []launchexpr.Span) (launchexpr.Expr, error) {
	if found := d[name.Text]; found.kind == integerValue && len(fields) == 0 {
		return launchexpr.NewConst(found.integer), nil
	}
	return nil, name.Errorf("no earlier line makes %s an integer", name.Text)
}

// Pointer implements launchexpr.Scope.
func (definitions) Pointer(name launchexpr.Span) (int, error) {
	return 0, name.Errorf("a workload cannot call len")
}

// Image implements launchexpr.Scope.
func (definitions) Image(function string, name launchexpr.Span) (int, error) {
	return 0, name.Errorf("a workload cannot call %s", function)
}

// LaunchSize implements launchexpr.Scope.
func (definitions) LaunchSize(call launchexpr.Span) error {
	return call.Errorf("a workload cannot call %s", call.Text)
}
