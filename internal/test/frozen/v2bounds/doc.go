// Package v2bounds is generated code of format 2, with accesses. Never change it.
package v2bounds
