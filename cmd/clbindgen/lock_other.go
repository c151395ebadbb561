//go:build !unix || aix || solaris

package main

// lockFolder does nothing, since this system cannot lock a folder.
func lockFolder(string) (unlock func()) { return func() {} }
