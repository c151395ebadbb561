package clc

// The limits of a function's body.
const (
	MaxBodyNesting      = maxBodyNesting
	MaxExpressionHeight = maxExpressionHeight
	MaxBodyTokens       = maxBodyTokens
)

// Parts returns the count against maxParts.
func (p *Parser) Parts() int { return p.parts }
