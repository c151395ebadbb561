// Package v1 is generated code of format 1. Never change it.
package v1
