// Package loosename compares names across the conventions of C and Go.
package loosename

import "strings"

// Key is equal for names that differ only in case and underscores, such as max_size and MaxSize.
func Key(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
