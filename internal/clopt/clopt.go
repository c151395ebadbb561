// Package clopt turns compiler options into what a compiler is given. Drivers
// split their option string at spaces, each with its own idea of quotes, so
// macros become lines above the source and all else must be a plain word.
package clopt

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Set is a list of options, ready for a compiler.
type Set struct {
	// Preamble goes above the source.
	Preamble string
	// Lines holds, for each line of Preamble, the option that it came from.
	Lines []string
	// Flags lists the other options.
	Flags []string
}

// Parse checks options, which stand one to an element and are not quoted.
func Parse(options []string) (Set, error) {
	var set Set
	var preamble strings.Builder
	for _, option := range options {
		name, definition, err := split(option)
		switch {
		case err != nil:
			return Set{}, fmt.Errorf("option %q: %w", option, err)
		case name == "":
			set.Flags = append(set.Flags, option)
			continue
		}
		preamble.WriteString("#undef " + name + "\n")
		set.Lines = append(set.Lines, option)
		if definition != "" {
			preamble.WriteString("#define " + name + definition + "\n")
			set.Lines = append(set.Lines, option)
		}
	}
	set.Preamble = preamble.String()
	return set, nil
}

// split returns the macro that an option names, if any, and what follows the
// name in its #define.
func split(option string) (name, definition string, err error) {
	switch {
	case strings.ContainsAny(option, "\n\r\x00") || !utf8.ValidString(option):
		return "", "", errors.New("it must be one line of UTF-8")
	case !strings.HasPrefix(option, "-D") && !strings.HasPrefix(option, "-U"):
		return "", "", checkFlag(option)
	}
	head, value, hasValue := strings.Cut(strings.TrimLeft(option[2:], " "), "=")
	params := strings.TrimLeftFunc(head, inName)
	name = head[:len(head)-len(params)]
	switch {
	case name == "" || '0' <= name[0] && name[0] <= '9':
		return "", "", errors.New("it needs a macro's name")
	case option[1] == 'U' && params == "" && !hasValue:
		return name, "", nil
	case option[1] == 'U' || params != "" && !isParams(params):
		return "", "", errors.New("write -DNAME, -DNAME=VALUE or -UNAME, one option to a string")
	case !hasValue:
		value = "1"
	}
	return name, params + " " + value, checkValue(value)
}

func inName(r rune) bool {
	return r == '_' || r == '$' || r >= utf8.RuneSelf || alphanumeric(r)
}

func alphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func isParams(text string) bool {
	return text[0] == '(' && strings.TrimLeftFunc(text[1:], func(r rune) bool { return inName(r) || strings.ContainsRune(", .\t", r) }) == ")"
}

func checkFlag(flag string) error {
	plain := func(r rune) bool { return alphanumeric(r) || strings.ContainsRune("-_=.,+:", r) }
	switch {
	case strings.HasPrefix(flag, "-I") || strings.HasPrefix(flag, "-include") || strings.HasPrefix(flag, "-imacros"):
		return errors.New("drivers are given no files; includes are resolved before they see the source")
	case len(flag) < 2 || flag[0] != '-' || strings.TrimLeftFunc(flag, plain) != "":
		return errors.New("it must start with - and hold no spaces, quotes or paths; give one option to a string")
	}
	return nil
}

// checkValue refuses a macro's value that would reach into the next line.
func checkValue(value string) error {
	// With and without trigraphs, which some compilers read.
	for _, text := range []string{value, strings.NewReplacer("??/", `\`, "??'", "^").Replace(value)} {
		if strings.HasSuffix(strings.TrimRight(text, " \t\v\f"), `\`) {
			return errors.New("its value ends in a backslash")
		}
		if _, open := bare(text); open {
			return errors.New("its value leaves a comment or a quote open")
		}
	}
	return nil
}

// bare returns one line of C without its comments and quoted text, and reports
// whether the line ends inside either.
func bare(line string) (code string, open bool) {
	var b strings.Builder
	for i := 0; i < len(line) && !strings.HasPrefix(line[i:], "//"); i++ {
		switch c := line[i]; {
		case c == '"' || c == '\'':
			for i++; i < len(line) && line[i] != c; i++ {
				if line[i] == '\\' {
					i++
				}
			}
			if i >= len(line) {
				return b.String(), true
			}
		case strings.HasPrefix(line[i:], "/*"):
			end := strings.Index(line[i+2:], "*/")
			if end < 0 {
				return b.String(), true
			}
			i += end + 3
		default:
			b.WriteByte(c)
		}
	}
	return b.String(), false
}
