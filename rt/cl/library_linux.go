package cl

// The name without a version comes only with a development package.
const libraryName = "libOpenCL.so.1"
