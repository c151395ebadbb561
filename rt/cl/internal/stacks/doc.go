// Package stacks gives a driver's threads larger stacks than the C library
// would. It does so only on Linux.
package stacks
