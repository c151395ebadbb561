package spec

import (
	"runtime"

	"github.com/clbindgen/clbindgen/internal/origin"
)

// File is one that bindings were generated from.
type File = origin.File

// GeneratedFrom tells package rttest which files the calling file was generated from.
func GeneratedFrom(files []File) {
	if _, goFile, _, ok := runtime.Caller(1); ok {
		origin.Record(origin.Bindings{GoFile: goFile, From: files})
	}
}
