//go:build oclgrind

package mistakes

const withOclgrind = true
