// Clbindgen reads the kernels in OpenCL C files and writes typed Go functions
// that launch them. It needs no compiler, driver or device.
//
// Add it to a module with
//
//	go get -tool github.com/clbindgen/clbindgen/cmd/clbindgen
//
// and name the files in a comment that go generate runs:
//
//	//go:generate go tool clbindgen *.cl
//
// The kernel vec_add in vecadd.cl becomes the function VecAdd in vecadd_cl.go.
// Structs, unions, enums and constants go in clbindgen_types.go.
//
// Run "clbindgen help" for the flags and subcommands. The exit status is 1 for a
// fault in the input or stale bindings, and 2 for misuse. A run that fails
// changes no file.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen"
	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/parser"
)

func main() {
	// A run is short, so trade some memory for fewer garbage collections.
	debug.SetGCPercent(300)
	// Some subcommands open a queue, which must not overwrite the trace of the user's program.
	_ = os.Unsetenv("CLBINDGEN_TRACE") // The name is valid.
	os.Exit(run(console{os.Stdout, os.Stderr}, os.Args[1:]))
}

// A console is where a command prints: results on stdout, all else on stderr.
type console struct{ stdout, stderr io.Writer }

// notef tells the user something that is not a failure.
func (c console) notef(format string, args ...any) {
	fmt.Fprintf(c.stderr, "clbindgen: "+format+"\n", args...)
}

// A command is a subcommand.
type command struct {
	name string
	// usage follows the name in help, and summary says what it does.
	usage, summary string
	run            func(c console, args []string) error
}

func commands() []command {
	return []command{
		{"check", "[PACKAGE...]", "-check for every go:generate line that runs clbindgen", runCheck},
		{"inspect", "[flags] FILE.cl|FILE.clbin", "print kernels and layouts, or a binary's header, as JSON", runInspect},
		{"compile", "[-spirv|-arch LIST] [flags] FILE...", "build for this machine's devices, or to SPIR-V, into -binaries DIR", runCompile},
		{"devices", "[-json]", "list this machine's OpenCL devices", runDevices},
		{"trace", "FILE.json...", "sum up what CLBINDGEN_TRACE has recorded, by kernel", runTrace},
		{"version", "", "print the version", runVersion},
		{"help", "", "print this text", runHelp},
	}
}

// A usageError is misuse of the command line.
type usageError struct{ msg string }

func (e *usageError) Error() string { return e.msg }

func usagef(format string, args ...any) error { return &usageError{fmt.Sprintf(format, args...)} }

// errHelp is returned by a command that was given -h.
var errHelp = errors.New("help requested")

// run runs the command line and returns the exit status.
func run(c console, args []string) int {
	if len(args) == 0 {
		writeHelp(c.stderr)
		return 2
	}
	err := dispatch(c, args)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errHelp):
		writeHelp(c.stdout)
		return 0
	case errors.As(err, new(*usageError)), errors.As(err, new(*gen.ConfigError)):
		c.notef("%v\nRun \"clbindgen help\" for usage.", err)
		return 2
	}
	report(c, err)
	return 1
}

func dispatch(c console, args []string) error {
	var names []string
	for _, cmd := range commands() {
		if cmd.name == args[0] {
			return cmd.run(c, args[1:])
		}
		names = append(names, cmd.name)
	}
	if args[0] == checkLineFlag {
		return runCheckLine(c, args[1:])
	}
	if args[0] == "-version" || args[0] == "--version" {
		return runVersion(c, args[1:])
	}
	isPlainWord := !strings.HasPrefix(args[0], "-") && !strings.ContainsAny(args[0], `./\*?[`)
	if _, err := os.Stat(args[0]); err != nil && isPlainWord {
		return usagef("%q is neither a subcommand nor a file%s", args[0], suggest.Hint(args[0], names))
	}
	return runGenerate(c, args)
}

func isCommand(name string) bool {
	return slices.ContainsFunc(commands(), func(cmd command) bool { return cmd.name == name })
}

// maxReported is how many faults are printed before the rest are only counted.
const maxReported = 20

// report prints each fault once. One with a position starts with it, for editors.
func report(c console, err error) {
	seen := map[string]bool{}
	for _, fault := range flatten(err) {
		text := fault.Error()
		if seen[text] {
			continue
		}
		seen[text] = true
		var positioned *parser.Error
		switch {
		case len(seen) > maxReported:
		case errors.As(fault, &positioned):
			fmt.Fprintln(c.stderr, text)
		default:
			c.notef("%s", text)
		}
	}
	if more := len(seen) - maxReported; more > 0 {
		c.notef("and %d more", more)
	}
}

// flatten undoes errors.Join.
func flatten(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	var texts []string
	for _, e := range joined.Unwrap() {
		all = append(all, flatten(e)...)
		texts = append(texts, e.Error())
	}
	// An error that adds words of its own to those that it wraps stays whole.
	if strings.Join(texts, "\n") != err.Error() {
		return []error{err}
	}
	return all
}
