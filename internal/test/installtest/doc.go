// Package installtest tests the steps in docs/install.md, each in a new module.
//
// With an empty build cache, most of the time goes to compiling the standard
// library once for each target. The tests run in turn, and use -trimpath only
// together with CGO_ENABLED=0, so that none of that is done twice.
package installtest
