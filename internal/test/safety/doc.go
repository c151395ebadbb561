// Package safety holds the tests of the checks on the device. They launch kernels that leave
// their memory, through the public interface, on whichever driver the environment selects.
package safety
