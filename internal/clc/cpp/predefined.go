package cpp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clopt"
)

// CommandLine is the file name of positions in -D and -U options.
const CommandLine = "<command line>"

// The macros that the generator assumes in every version, as NAME or NAME=VALUE.
const deviceMacros = standardMacros + `
__ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __STDC__ __STDC_VERSION__=199901L __opencl_c_int64
CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300
cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_3d_image_writes cl_khr_depth_images
cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
HUGE_VALF=(1.f/0.f) HUGE_VAL=(1./0.) INFINITY=(1.f/0.f) NAN=(0.f/0.f)
CLK_LOCAL_MEM_FENCE=1 CLK_GLOBAL_MEM_FENCE=2
`

// The specification fixes the types and values of these.
const standardMacros = `
CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-127-1) SCHAR_MAX=127 SCHAR_MIN=(-127-1) UCHAR_MAX=255
SHRT_MAX=32767 SHRT_MIN=(-32767-1) USHRT_MAX=65535
INT_MAX=2147483647 INT_MIN=(-2147483647-1) UINT_MAX=0xffffffff
LONG_MAX=0x7fffffffffffffffL LONG_MIN=(-0x7fffffffffffffffL-1) ULONG_MAX=0xffffffffffffffffUL
FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=-37 FLT_MIN_EXP=-125
FLT_RADIX=2 FLT_MAX=0x1.fffffep127f FLT_MIN=0x1p-126f FLT_EPSILON=0x1p-23f MAXFLOAT=0x1.fffffep127f
DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024 DBL_MIN_10_EXP=-307 DBL_MIN_EXP=-1021
DBL_MAX=0x1.fffffffffffffp1023 DBL_MIN=0x1p-1022 DBL_EPSILON=0x1p-52
NULL=((void*)0)
`

// The optional features that OpenCL C 2.0 requires.
const featureMacros = `
__opencl_c_images __opencl_c_read_write_images __opencl_c_generic_address_space
__opencl_c_program_scope_global_variables __opencl_c_pipes __opencl_c_device_enqueue
__opencl_c_work_group_collective_functions __opencl_c_atomic_order_acq_rel
__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices
`

// Each of these is also defined with _F, as a float.
const mathMacros = `
M_E=2.718281828459045 M_LOG2E=1.4426950408889634 M_LOG10E=0.4342944819032518
M_LN2=0.6931471805599453 M_LN10=2.302585092994046 M_PI=3.141592653589793
M_PI_2=1.5707963267948966 M_PI_4=0.7853981633974483 M_1_PI=0.3183098861837907
M_2_PI=0.6366197723675814 M_2_SQRTPI=1.1283791670955126
M_SQRT2=1.4142135623730951 M_SQRT1_2=0.7071067811865476
`

// These have no fixed body. What the second sort gives depends on the compiler.
const (
	portableBuiltins = `__LINE__ __FILE__ __COUNTER__ _Pragma`
	builtinMacros    = portableBuiltins + ` __has_include __has_attribute __has_builtin __has_feature __has_extension`
)

var versions = map[string]int{"CL": 100, "CL1.0": 100, "CL1.1": 110, "CL1.2": 120, "CL2.0": 200, "CL3.0": 300}

// predefine sets up the device's macros, and then applies the options.
func (p *preprocessor) predefine() error {
	p.Version = 120
	macros := deviceMacros
	var options []string
	for _, option := range p.cfg.Options {
		switch std, isStd := strings.CutPrefix(option, "-cl-std="); {
		case strings.ContainsAny(option, "\r\n\x00") || strings.HasSuffix(strings.TrimSpace(option), `\`):
			return fmt.Errorf("option %q must be one line that does not end in a backslash", option)
		case isStd:
			p.Version = versions[strings.ToUpper(std)]
			if p.Version == 0 {
				return fmt.Errorf("option %q: want CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0", option)
			}
		case option == "-cl-fast-relaxed-math":
			macros += " __FAST_RELAXED_MATH__"
		case option == "-cl-single-precision-constant":
			p.SinglePrecision = true
		case strings.HasPrefix(option, "-D"), strings.HasPrefix(option, "-U"):
			options = append(options, option)
		case !strings.HasPrefix(option, "-cl-") && !clopt.IsAboutWarnings(option):
			return fmt.Errorf("option %q: want -D, -U, -w, -Werror or -cl-", option)
		}
	}
	for name := range strings.FieldsSeq(builtinMacros) {
		p.setMacro(p.Set.Intern(name), &Macro{builtin: true})
	}
	for _, m := range p.parseDefinitions("<built-in>", deviceText(macros, p.Version)) {
		p.setMacro(m.Name.Sym, m)
		p.Histories[m.Name.Sym] = &MacroHistory{Defs: []*Macro{m}, Predefined: true}
	}
	for _, option := range options {
		if err := lex.Try(func() { p.applyOption(option) }); err != nil {
			return fmt.Errorf("option %q: %s", option, err.Msg)
		}
	}
	return nil
}

func deviceText(macros string, version int) string {
	v := strconv.Itoa(version)
	macros += " __OPENCL_C_VERSION__=" + v + " __OPENCL_VERSION__=" + strconv.Itoa(max(version, 120))
	if version >= 200 {
		macros += featureMacros
	}
	if version >= 300 {
		macros += " __opencl_c_fp64 __opencl_c_3d_image_writes"
	}
	return definitionsWith(macros)
}

// definitionsWith returns a #define line for each of some macros, for mathMacros, and for
// kernel_exec.
func definitionsWith(macros string) string {
	var b strings.Builder
	for def := range strings.FieldsSeq(macros) {
		b.WriteString(defineLine(def))
	}
	for def := range strings.FieldsSeq(mathMacros) {
		b.WriteString(defineLine(def) + defineLine(strings.Replace(def, "=", "_F=", 1)+"f"))
	}
	for _, name := range []string{"__kernel_exec", "kernel_exec"} {
		b.WriteString(defineLine(name + "(n,t)=__kernel __attribute__((work_group_size_hint(n,1,1),vec_type_hint(t)))"))
	}
	return b.String()
}

func defineLine(def string) string {
	name, value, ok := strings.Cut(def, "=")
	if !ok {
		value = "1"
	}
	return "#define " + name + " " + value + "\n"
}

// parseDefinitions parses a text that is all #define lines.
func (p *preprocessor) parseDefinitions(name, text string) []*Macro {
	src := source{File: p.Set.Add(name, text)}
	macros := make([]*Macro, len(src.Directives))
	for line := range macros {
		_, pos, args := src.directive(p.Set, line)
		macros[line] = p.parseMacro(pos, args)
	}
	return macros
}

func (p *preprocessor) applyOption(option string) {
	name, _, _ := strings.Cut(option[2:], "=")
	if option[1] == 'U' {
		name = option[2:]
	} else {
		name, _, _ = strings.Cut(name, "(")
	}
	if name == "" {
		lex.Fail(0, "the name of a macro is missing")
	}
	t, ok := p.Set.SingleToken(name)
	if !ok || t.Kind != lex.Ident {
		lex.Fail(0, "%q is not the name of a macro", name)
	}
	history := p.recordChange(t.Sym, false)
	history.SetByOption = true
	p.setMacro(t.Sym, nil)
	delete(p.optionMacros, t.Sym)
	if option[1] == 'D' {
		m := p.parseDefinitions(CommandLine, defineLine(option[2:]))[0]
		p.setMacro(t.Sym, m)
		p.recordDefinition(m, false)
		p.optionMacros[t.Sym] = m
	}
}
