// Package signals keeps a driver from taking over the process's signals. The
// compiler inside a driver may replace most signal handlers, which breaks
// os/signal and the recovery of panics.
package signals
