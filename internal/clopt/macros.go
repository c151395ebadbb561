package clopt

import (
	"slices"
	"strings"
)

// Definitions returns the text that each macro has after the options. It is empty for one
// that they undefine.
func Definitions(options []string) map[string]string {
	definitions := map[string]string{}
	for _, option := range options {
		if name, definition, err := split(option); err == nil && name != "" {
			definitions[name] = strings.TrimSpace(definition)
		}
	}
	return definitions
}

// Defined returns the macros that the options leave defined.
func Defined(options []string) (names []string) {
	for _, option := range options {
		name, definition, _ := split(option)
		names = slices.DeleteFunc(names, func(earlier string) bool { return earlier == name })
		if definition != "" {
			names = append(names, name)
		}
	}
	return names
}

// Override is a #define in a source, of a macro that an option defines too.
type Override struct {
	Name string
	Line int // counted from 1
	// IsConditional is set if it is under an #if, so that only a compiler knows if it applies.
	IsConditional bool
	offset        int // of the #
}

// Advice says what is wrong if the compiler reaches o.
func (o Override) Advice() string {
	return "this #define overrides -D" + o.Name + "; put it under #ifndef " + o.Name
}

// FindOverrides returns the places where source defines one of the macros.
func FindOverrides(source string, names []string) (found []Override) {
	if len(names) == 0 {
		return nil
	}
	depth := 0
	for d := range directives(source) {
		switch d.keyword {
		case "if", "ifdef", "ifndef":
			depth++
		case "endif":
			depth--
		case "define":
			if slices.Contains(names, d.name) {
				found = append(found, Override{d.name, d.line, depth > 0, d.offset})
			}
		}
	}
	return found
}

// CertainOverride returns the first of [FindOverrides] that applies on every device.
func CertainOverride(source string, names []string) (o Override, ok bool) {
	for _, o := range FindOverrides(source, names) {
		if !o.IsConditional {
			return o, true
		}
	}
	return Override{}, false
}

// ForbidOverrides returns source with an #error in place of each #define of one of the
// macros, so that it does not build if a compiler reaches one. No line moves.
func ForbidOverrides(source string, names []string) string {
	overrides := FindOverrides(source, names)
	if len(overrides) == 0 {
		return source
	}
	var b strings.Builder
	copied := 0
	for _, o := range overrides {
		b.WriteString(source[copied:o.offset] + "#error " + o.Advice() + ": ")
		copied = o.offset
	}
	return b.String() + source[copied:]
}
