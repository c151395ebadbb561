package bind

import (
	"errors"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

const (
	// maxDirectiveBytes limits the arguments of one directive, and so how deeply they nest.
	maxDirectiveBytes = 1000
	// maxOperations limits all the expressions of one program, since each
	// operation can become a check of several lines in Go. A directive above a
	// macro that makes many kernels counts once for each.
	maxOperations = 32768
)

// Expressions is a directive whose arguments are expressions.
type Expressions struct {
	*launchexpr.List
	// Pos is the start of the directive, and argsPos that of its arguments.
	Pos, argsPos clc.Pos
}

// PosOf returns the place in the user's file of an offset into the arguments.
func (e *Expressions) PosOf(offset int) clc.Pos {
	pos := e.argsPos
	pos.Col += offset
	return pos
}

// Locate turns a [*launchexpr.Error] in the arguments into a [*clc.Error].
func (e *Expressions) Locate(err error) *clc.Error {
	pos := e.argsPos
	if fault := new(launchexpr.Error); errors.As(err, &fault) {
		pos = e.PosOf(fault.Offset)
	}
	return &clc.Error{Pos: pos, Msg: err.Error()}
}

// parseExpressions parses the arguments of d. It returns nil if they have a
// fault, or if the program is over its limit.
func (b *binder) parseExpressions(d clc.Directive) *Expressions {
	if b.operations > maxOperations {
		return nil // An earlier directive has reported it.
	}
	if len(d.Args) > maxDirectiveBytes {
		b.faults.At(d.Pos, "//clbindgen:%s is longer than the limit of %d bytes", d.Name, maxDirectiveBytes)
		return nil
	}
	list, err := launchexpr.Parse(d.Args)
	e := &Expressions{List: list, Pos: d.Pos, argsPos: d.ArgsPos}
	if err != nil {
		b.faults.At(e.Locate(err).Pos, "//clbindgen:%s is %v", d.Name, err)
		return nil
	}
	b.operations += list.Operations()
	if b.operations > maxOperations {
		b.faults.At(d.Pos, "the program's directives have more than the limit of %d operations", maxOperations)
		return nil
	}
	if b.program.ByName {
		b.exportMentioned(list)
	}
	return e
}

// parseSizes is parseExpressions for a directive that has a size for each dimension.
func (b *binder) parseSizes(d clc.Directive) *Expressions {
	sizes := b.parseExpressions(d)
	if sizes != nil && (sizes.Len() == 0 || sizes.Len() > 3) {
		b.faults.At(d.Pos, "//clbindgen:%s takes one to three sizes, separated by commas", d.Name)
		return nil
	}
	return sizes
}
