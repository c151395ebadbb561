package signals

// Keep has nothing to do: Windows has no signal handlers to replace.
func Keep() (restore func()) { return func() {} }
