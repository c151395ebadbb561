package cl

const libraryName = "/System/Library/Frameworks/OpenCL.framework/OpenCL"
