//go:build clcheck

package rt_test

const hasCheckTag = true
