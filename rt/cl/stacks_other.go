//go:build !linux

package cl

func widenStacks() (restore func()) { return func() {} }

func onWideStack(f func()) { f() }
