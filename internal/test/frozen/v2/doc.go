// Package v2 is generated code of format 2. Never change it.
package v2
