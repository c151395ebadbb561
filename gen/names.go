package gen

import (
	"go/doc"
	"go/token"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// camel joins the words of a C or file name. It leaves the first word as it is.
func camel(name string) string {
	var b strings.Builder
	var last rune
	gap := false
	for _, r := range name {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			gap = last != 0
			continue
		case gap && unicode.IsDigit(r) && unicode.IsDigit(last):
			b.WriteByte('_') // or box_1_23 and box_12_3 would meet
		case gap:
			r = unicode.ToUpper(r)
		}
		b.WriteRune(r)
		last, gap = r, false
	}
	return b.String()
}

// exported returns the Go name of a kernel, type, field or program.
func exported(name string) string {
	if strings.Contains(strings.Trim(name, "_"), "_") && name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	if name = capital(camel(name)); !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// constName returns the Go name of a macro or enumerator, whose capitals are a
// convention of C rather than an abbreviation.
func constName(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	return exported(name)
}

func capital(name string) string {
	if name == "" {
		return ""
	}
	r, n := utf8.DecodeRuneInString(name)
	return string(unicode.ToUpper(r)) + name[n:]
}

// unusable says why the user cannot choose name, or returns "".
func unusable(name string) string {
	switch {
	case !token.IsIdentifier(name) || name == "_":
		return "is not a Go identifier"
	case doc.IsPredeclared(name) || name == "init" || name == "main":
		return "has its own meaning in Go"
	case name == "q" || name == "args" || name == "s" || name == "v":
		return "is the name of a parameter in generated code"
	}
	return ""
}

// fresh returns name, or name with a suffix and then a number if it is taken.
func fresh(name, suffix string, taken func(string) bool) string {
	candidate := name
	for n := 1; taken(candidate); n++ {
		if candidate = name + suffix; n > 1 {
			candidate += strconv.Itoa(n)
		}
	}
	return candidate
}

// paramNames gives every parameter a distinct Go name. Those that can keep
// their natural name do, whatever the others are renamed to.
func paramNames(natural []string, reserved func(string) bool) []string {
	names := make([]string, len(natural))
	used := make(map[string]bool, len(natural))
	taken := func(name string) bool {
		return used[name] || reserved(name) || token.IsKeyword(name) || doc.IsPredeclared(name)
	}
	for i, name := range natural {
		if !taken(name) {
			names[i], used[name] = name, true
		}
	}
	for i, name := range natural {
		if names[i] == "" {
			names[i] = fresh(name, "Arg", taken)
			used[names[i]] = true
		}
	}
	return names
}

// naturalParam returns the Go name of parameter i, if nothing is in its way.
func naturalParam(name string, i int) string {
	name = camel(name)
	if name == "" {
		return "arg" + strconv.Itoa(i)
	}
	if r, _ := utf8.DecodeRuneInString(name); unicode.IsDigit(r) {
		return "arg" + name
	}
	return name
}
