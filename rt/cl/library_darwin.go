package cl

const libraryName = "/System/Library/Frameworks/OpenCL.framework/OpenCL"

func openSystemLibrary() (uintptr, error) { return openLibrary(libraryName) }
