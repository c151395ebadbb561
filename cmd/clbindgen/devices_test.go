package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func listDevices(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Zero(t, run(console{&stdout, &stderr}, append([]string{"devices"}, args...)), stderr.String())
	return stdout.String()
}

// clinfo returns, for each device, the properties that clinfo --raw prints.
func clinfo(t *testing.T) (devices []map[string]string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "clinfo", "--raw").Output()
	require.NoError(t, err, "this test needs clinfo")
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line) // [POCL/0] NAME value...
		if len(words) < 2 || !strings.HasPrefix(words[0], "[") || strings.HasSuffix(words[0], "/*]") {
			continue
		}
		if words[1] == "CL_DEVICE_NAME" {
			devices = append(devices, map[string]string{})
		}
		devices[len(devices)-1][words[1]] = strings.Join(words[2:], " ")
	}
	return devices
}

func TestDevicesAgreeWithClinfo(t *testing.T) {
	var list []listedDevice
	require.NoError(t, json.Unmarshal([]byte(listDevices(t, "-json")), &list))
	theirs := clinfo(t)
	require.Len(t, list, len(theirs))
	for i, d := range list {
		m, im := d.Memory, d.Images
		for name, ours := range map[string]string{
			"NAME": d.Name, "VENDOR": d.Vendor, "VERSION": d.Version, "OPENCL_C_VERSION": d.CVersion, "PROFILE": d.Profile,
			"EXTENSIONS": strings.Join(d.Extensions, " "), "VENDOR_ID": fmt.Sprintf("%#x", d.VendorID),
			"MAX_WORK_ITEM_SIZES": strings.Trim(fmt.Sprint(d.MaxGroupSizes), "[]"),
		} {
			require.Equal(t, theirs[i]["CL_DEVICE_"+name], strings.Join(strings.Fields(ours), " "), name)
		}
		// PoCL's global memory follows what is free, so it is left out.
		for name, ours := range map[string]int{
			"MAX_COMPUTE_UNITS": d.ComputeUnits, "MAX_WORK_GROUP_SIZE": d.MaxGroupSize, "ADDRESS_BITS": d.AddressBits,
			"MAX_PARAMETER_SIZE": d.MaxParameterSize, "PRINTF_BUFFER_SIZE": d.PrintfBufferSize,
			"LOCAL_MEM_SIZE": m.Local, "MAX_CONSTANT_BUFFER_SIZE": m.MaxConstant, "MAX_CONSTANT_ARGS": m.MaxConstantArgs,
			"MEM_BASE_ADDR_ALIGN": 8 * m.Alignment, "GLOBAL_MEM_CACHE_SIZE": m.Cache, "GLOBAL_MEM_CACHELINE_SIZE": m.CacheLine,
			"IMAGE2D_MAX_WIDTH": im.Max2D[0], "IMAGE2D_MAX_HEIGHT": im.Max2D[1], "IMAGE3D_MAX_DEPTH": im.Max3D[2],
			"IMAGE_MAX_ARRAY_SIZE": im.MaxArray, "MAX_SAMPLERS": im.MaxSamplers, "MAX_WRITE_IMAGE_ARGS": im.MaxWriteArgs,
			"PREFERRED_VECTOR_WIDTH_CHAR": d.PreferredVectors.Char, "PREFERRED_VECTOR_WIDTH_LONG": d.PreferredVectors.Long,
			"NATIVE_VECTOR_WIDTH_FLOAT": d.NativeVectors.Float, "NATIVE_VECTOR_WIDTH_DOUBLE": d.NativeVectors.Double,
			"PROFILING_TIMER_RESOLUTION": d.Queues.TimerResolutionNanos,
		} {
			want, shown := theirs[i]["CL_DEVICE_"+name]
			require.True(t, want == fmt.Sprint(ours) || !shown && ours == 0, "%s is %d, but clinfo says %q", name, ours, want)
		}
		for pair, ours := range map[[2]string]bool{
			{"TYPE", strings.ToUpper(string(d.Type))}: true, {"IMAGE_SUPPORT", "TRUE"}: im.Supported, {"HOST_UNIFIED_MEMORY", "TRUE"}: m.Unified,
			{"SINGLE_FP_CONFIG", "DENORM"}: d.Float.Denormals, {"DOUBLE_FP_CONFIG", "FMA"}: d.Double.FMA, {"HALF_FP_CONFIG", "FP_"}: d.Half.Supported,
			{"SVM_CAPABILITIES", "COARSE"}: d.SVM.CoarseBuffer, {"SVM_CAPABILITIES", "ATOMICS"}: d.SVM.Atomics,
			{"QUEUE_PROPERTIES", "OUT_OF_ORDER"}: d.Queues.OutOfOrder, {"LOCAL_MEM_TYPE", "LOCAL"}: m.DedicatedLocal,
		} {
			text := theirs[i]["CL_DEVICE_"+pair[0]] + theirs[i]["CL_DEVICE_"+strings.Replace(pair[0], "QUEUE_", "QUEUE_ON_HOST_", 1)]
			require.Equal(t, strings.Contains(text, pair[1]), ours, pair)
		}
		require.Equal(t, theirs[i]["CL_DRIVER_VERSION"], d.DriverVersion)
		require.Contains(t, listDevices(t), d.Name)
	}
	require.Regexp(t, `(?m)^\d+\* `, listDevices(t))
}
