// Package renamed holds a binding for the tests, in a file whose name does not show that it
// is generated.
package renamed

//go:generate go tool clbindgen -o bindings.go clear.cl
