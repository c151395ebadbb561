package clc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

func TestDocs(t *testing.T) {
	p := clctest.MustParse(t, `// A licence.

/** A body
 * of mass. */
typedef struct {
	// Above.
	float mass; // Beside.
	int id; // Beside, caf`+"\xe9"+`.
	enum { A, // First.
	       B } kind;
} body;
#define EXPORT
#define KERNEL(name) kernel void name(body b) {}

// One.
//clbindgen:skip
// Two.
EXPORT __kernel   void
plain( global float*x,int /* count */ n ) {}

// Made.
KERNEL(made)
kernel void bare() {}`)
	plain, expansions := p.Kernels[0], p.Kernels[1]
	assert.Equal(t, "One.\nTwo.", plain.Doc)
	assert.Equal(t, "__kernel void plain(global float*x, int n)", plain.Signature)
	assert.Equal(t, clc.Pos{"k.cl", 19, 1}, plain.Pos)
	assert.Equal(t, "Made.", expansions.Doc)
	assert.Equal(t, clc.Pos{"k.cl", 22, 8}, expansions.Pos)
	assert.Empty(t, p.Kernels[2].Doc)
	body := expansions.Params[0].Type
	assert.Equal(t, "A body\nof mass.", body.Doc)
	assert.Equal(t, "Above.", body.Fields[0].Doc)
	assert.Equal(t, "Beside, caf\ufffd.", body.Fields[1].Doc)
	assert.Equal(t, "First.", body.Fields[2].Type.Enumerators[0].Doc)
	assert.Empty(t, body.Fields[2].Type.Enumerators[1].Doc)
}

func TestDirectives(t *testing.T) {
	p := clctest.MustParse(t, `//clbindgen:global  w, h 
// clbindgen:group 8

kernel void a() {
	//clbindgen:inside
}
#define TWO kernel void b() {} kernel void c() {}
//clbindgen:shared
TWO
//clbindgen:helper
void helper() {}
//clbindgen:orphan
//clbindgen:const KEPT
#ifdef OFF
//clbindgen:skipped
kernel void off() {}
#endif
// clbindgen: prose
/* //clbindgen:quoted */
kernel void d() {}
//clbindgen:either
#ifdef OFF
kernel void e(int x) {}
#else
kernel void e() {}
#endif
#include "f.h"
kernel void g() {} //clbindgen:beside
// //clbindgen:disabled
////clbindgen:disabled
kernel void h() {}
-- f.h --
//clbindgen:last
`)
	got := map[string][]string{}
	for _, d := range p.Directives {
		got[""] = append(got[""], d.Name)
	}
	for _, k := range p.Kernels {
		for _, d := range k.Directives {
			got[k.Name] = append(got[k.Name], d.Name)
		}
	}
	assert.Equal(t, map[string][]string{
		"": {"inside", "helper", "const", "last", "beside"}, "a": {"global", "group"}, "b": {"shared"}, "c": {"shared"}, "e": {"either"},
	}, got)
	assert.Equal(t, clc.Directive{"global", "w, h", clc.Pos{"k.cl", 1, 1}, clc.Pos{"k.cl", 1, 21}}, p.Kernels[0].Directives[0])
}

func TestMalformedDirectives(t *testing.T) {
	for comment, pos := range map[string]string{
		"/* clbindgen:skip */":                       "1:4",
		"/*clbindgen:skip*/":                         "1:3",
		"/** Adds.\n * clbindgen:require n > 0\n */": "2:4",
		"/// clbindgen:skip":                         "1:5",
		"//!clbindgen:skip":                          "1:4",
		"//CLBindgen:skip":                           "1:3",
	} {
		_, err := clctest.ParseText(comment + "\nkernel void k(int n) {}")
		assert.EqualError(t, err, "k.cl:"+pos+": a directive is a comment of its own that starts with //clbindgen:")
		clctest.MustParse(t, "#if 0\n"+comment+"\nint x;\n#endif\nkernel void k(int n) {}")
	}
}

func TestConst(t *testing.T) {
	const prelude = "typedef struct { float3 a; } s; enum { E = 7 };\n#define F(x) (x * 2)\n"
	for body, want := range map[string]string{
		"F(E) + OPTION":       "int 17",
		"sizeof(s)":           "ulong 16",
		"(char)200":           "char -56",
		"~0u":                 "uint 4294967295",
		"ULONG_MAX":           "ulong 18446744073709551615",
		"-2147483648":         "long -2147483648",
		"1 / 2 + 0.25f":       "float 1/4",
		"0.1f":                "float 13421773/134217728",
		"0x1p-2":              "double 1/4",
		`'\n'`:                "int 10",
		`L'\x3b1'`:            "int 945",
		`sizeof(L'a')`:        "ulong 4",
		`"a\x41" "\101"`:      `"aAA"`,
		"":                    "constant C: it is a macro with no value",
		"INFINITY":            "constant C: it is not a finite number",
		"1 2":                 `constant C: unexpected "2"`,
		"(1":                  `constant C: "(" is never closed`,
		"(float2)(1, 2)":      "constant C: a constant can be cast only to a scalar type",
		"sqrt(2)":             `constant C: "sqrt" is not a constant; if it is a macro, define it with -D`,
		"1\n#undef C":         "constant C: no macro or enumerator has that name at the end of the program",
		"1\n#define C(x) x":   "constant C: it is a macro with parameters",
		"C\nenum { C = -3 };": "int -3",
	} {
		c, err := clctest.MustParse(t, prelude+"#define C "+body, "-DOPTION=3").Const("C")
		switch {
		case err != nil:
			assert.EqualError(t, err, want)
		case c.Type == nil:
			assert.Equal(t, want, c.Value.ExactString())
		default:
			assert.Equal(t, want, c.Type.String()+" "+c.Value.ExactString())
		}
	}
	c, err := clctest.MustParse(t, prelude).Const("E")
	require.NoError(t, err)
	assert.Equal(t, clc.Pos{"k.cl", 1, 40}, c.Pos)
}
