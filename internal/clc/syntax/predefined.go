package syntax

import "strings"

// PredefinedType returns the type of a value that OpenCL C names but the
// preprocessor does not define, such as CLK_FILTER_NEAREST. It returns nil for any
// other name.
func (ts *Types) PredefinedType(name string) *Type {
	switch name {
	case "CLK_NULL_QUEUE":
		return ts.Handle(Opaque, "queue_t")
	case "CLK_NULL_EVENT":
		return ts.Handle(Opaque, "clk_event_t")
	case "CLK_NULL_RESERVE_ID":
		return ts.Handle(Opaque, "reserve_id_t")
	case "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__":
		return ts.ArrayOf(CharType, 0)
	case "NAN", "INFINITY", "HUGE_VALF":
		return FloatType
	case "HUGE_VAL":
		return DoubleType
	case "HALF_MAX", "HALF_MIN", "HALF_EPSILON", "M_E_H", "M_LOG2E_H", "M_LOG10E_H", "M_LN2_H", "M_LN10_H", "M_PI_H",
		"M_PI_2_H", "M_PI_4_H", "M_1_PI_H", "M_2_PI_H", "M_2_SQRTPI_H", "M_SQRT2_H", "M_SQRT1_2_H":
		return HalfType
	case "HALF_DIG", "HALF_MANT_DIG", "HALF_MAX_10_EXP", "HALF_MAX_EXP", "HALF_MIN_10_EXP", "HALF_MIN_EXP", "HALF_RADIX",
		"DBL_RADIX", "FP_ILOGB0", "FP_ILOGBNAN", "ATOMIC_FLAG_INIT", "MAX_WORK_DIM",
		"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED":
		return IntType
	}
	for _, prefix := range [...]string{"CLK_", "memory_order_", "memory_scope_"} {
		if strings.HasPrefix(name, prefix) {
			return IntType
		}
	}
	return nil
}
