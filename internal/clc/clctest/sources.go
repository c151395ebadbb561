package clctest

// Includes is a program for [ParseText] that includes files in every way.
const Includes = `#include "once.h"
#ifdef VENDOR
#include "guarded.h"
#include "vendor.h"
#endif
#ifdef HOST
#include <stdio.h>
#endif
#line 100 "elsewhere"
#define NAME "guarded.h"
#include NAME
#include "once.h"
#include "guarded.h"
#if __has_include("once.h") && !__has_include("none.h")
kernel void k(once a, guarded b) {} // here
#endif
-- once.h --
#pragma once
typedef struct { int x; } once;
-- guarded.h --
#ifndef GUARDED
#define GUARDED
#include "once.h"
typedef struct { once x; } guarded;
#endif
-- vendor.h --
kernel void extra(guarded g) {}
`

// AdaptedTypes declares a type of each sort that some driver misreads as a parameter.
const AdaptedTypes = `typedef union { uint bits; float real; } word;
struct __attribute__((packed)) wire { char kind; int count; };
typedef image2d_t picture;
typedef sampler_t sampling;
`
