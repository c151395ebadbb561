// Package goname makes Go names from the names in OpenCL C. Released bindings
// depend on these rules, so the same input must keep giving the same name.
package goname

import (
	"fmt"
	"go/doc"
	"go/token"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Camel joins the words of a C or file name. It leaves the first word as it is.
func Camel(name string) string {
	var b strings.Builder
	var last rune
	gap := false
	for _, r := range name {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			gap = last != 0
			continue
		case gap && unicode.IsDigit(r) && unicode.IsDigit(last):
			b.WriteByte('_') // keeps box_1_23 and box_12_3 apart
		case gap:
			r = unicode.ToUpper(r)
		}
		b.WriteRune(r)
		last, gap = r, false
	}
	return b.String()
}

// Exported returns the Go name of a kernel, type, field or program.
func Exported(name string) string {
	if strings.Contains(strings.Trim(name, "_"), "_") && name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	name = Capitalize(Camel(name))
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// Const returns the Go name of a macro or enumerator, whose capitals are a
// convention of C rather than an abbreviation.
func Const(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	return Exported(name)
}

// Capitalize returns name with its first letter in upper case.
func Capitalize(name string) string {
	if name == "" {
		return ""
	}
	r, n := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(r)) + name[n:]
}

// Param returns the Go name of parameter i, before clashes are resolved.
func Param(name string, i int) string {
	name = Camel(name)
	if name == "" {
		return "arg" + strconv.Itoa(i)
	}
	if r, _ := utf8.DecodeRuneInString(name); unicode.IsDigit(r) {
		return "arg" + name
	}
	return name
}

// Check returns an error if the user may not choose name for a declaration.
func Check(name string) error {
	switch {
	case !token.IsIdentifier(name) || name == "_":
		return fmt.Errorf("%q is not a Go identifier", name)
	case doc.IsPredeclared(name) || name == "init" || name == "main":
		return fmt.Errorf("%q has its own meaning in Go", name)
	case name == "q" || name == "args" || name == "s" || name == "v":
		return fmt.Errorf("%q is the name of a parameter in generated code", name)
	}
	return nil
}

// A Namer hands out names that are not taken. It tries a name as it is, then
// with Suffix, and then with Suffix and a number from 2 up.
type Namer struct {
	Suffix string
	// Taken reports whether something else has a name. Once true, it must stay so.
	Taken func(name string) bool
	// tried counts the forms of each name that are used up, so that n requests
	// for one name take n steps and not n².
	tried map[string]int
}

// Next returns the first free form of name that it has not returned before.
func (n *Namer) Next(name string) string {
	if n.tried == nil {
		n.tried = map[string]int{}
	}
	for {
		candidate := name
		if tried := n.tried[name]; tried == 1 {
			candidate += n.Suffix
		} else if tried > 1 {
			candidate += n.Suffix + strconv.Itoa(tried)
		}
		n.tried[name]++
		if !n.Taken(candidate) {
			return candidate
		}
	}
}

// Distinct gives every parameter a Go name of its own. Those that can keep
// their preferred name do, whatever the others are renamed to.
func Distinct(preferred []string, reserved func(name string) bool) []string {
	names := make([]string, len(preferred))
	used := make(map[string]bool, len(preferred))
	taken := func(name string) bool {
		return used[name] || reserved(name) || token.IsKeyword(name) || doc.IsPredeclared(name)
	}
	for i, name := range preferred {
		if !taken(name) {
			names[i] = name
			used[name] = true
		}
	}
	namer := Namer{Suffix: "Arg", Taken: taken}
	for i, name := range preferred {
		if names[i] == "" {
			names[i] = namer.Next(name)
			used[names[i]] = true
		}
	}
	return names
}
