// The C host of bench/plain: host-plain DEVICE_INDEX
//
// It prints its device's index and name, and then obeys requests. Each is a line
// "VERB NUMBER LENGTH", and then LENGTH bytes of data.
//
//   VERB    NUMBER        DATA
//   source                OpenCL C. The last kernel and its buffers are released
//   build                 the compiler's options
//   kernel                its name
//   value   a parameter   the argument's bytes
//   local   a parameter   a size in bytes, as text
//   buffer  a parameter   the contents of a new buffer
//   range   dimensions    three global and three local sizes, as text. Local sizes of 0 mean no group
//   run     launches      none. It restores the buffers, launches, and prints a line with each launch's nanoseconds
//   read    a parameter   none. It writes the buffer's bytes
#include "../../hosts/c/device.h"

#include <string.h>

enum { MAX_PARAMS = 256 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static cl_uint dims;
static size_t global[3], local[3];

// The kernel gets the live buffer. The initial one keeps its first contents.
static struct buffer {
    cl_mem live, initial;
    size_t size;
} buffers[MAX_PARAMS];

static void set_source(const char *text) {
    for (struct buffer *b = buffers; b < buffers + MAX_PARAMS; b++)
        if (b->size) CHECK(clReleaseMemObject(b->live) | clReleaseMemObject(b->initial));
    memset(buffers, 0, sizeof buffers);
    if (kernel) CHECK(clReleaseKernel(kernel) | clReleaseProgram(program));
    cl_int status;
    program = clCreateProgramWithSource(context, 1, &text, NULL, &status);
    CHECK(status);
}

static void build(const char *options) {
    static char log[1 << 20];
    cl_int build_status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (build_status && !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL)) fputs(log, stderr);
    CHECK(build_status);
}

static void set_kernel(const char *name) {
    cl_int status;
    kernel = clCreateKernel(program, name, &status);
    CHECK(status);
}

static struct buffer *buffer_of(cl_uint param) {
    CHECK(param >= MAX_PARAMS);
    return &buffers[param];
}

static cl_mem upload(const char *data, size_t size) {
    cl_int status;
    cl_mem m = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &status);
    CHECK(status);
    CHECK(clEnqueueWriteBuffer(queue, m, CL_TRUE, 0, size, data, 0, NULL, NULL));
    return m;
}

static void set_buffer(cl_uint param, const char *data, size_t size) {
    struct buffer *b = buffer_of(param);
    *b = (struct buffer){upload(data, size), upload(data, size), size};
    CHECK(clSetKernelArg(kernel, param, sizeof b->live, &b->live));
}

static void set_range(cl_uint dimensions, const char *text) {
    dims = dimensions;
    CHECK(sscanf(text, "%zu %zu %zu %zu %zu %zu", &global[0], &global[1], &global[2], &local[0], &local[1], &local[2]) != 6);
}

static void run(cl_uint count) {
    for (struct buffer *b = buffers; b < buffers + MAX_PARAMS; b++)
        if (b->size) CHECK(clEnqueueCopyBuffer(queue, b->initial, b->live, 0, 0, b->size, 0, NULL, NULL));
    CHECK(clFinish(queue));

    // No launch starts before all are queued.
    cl_int status;
    cl_event events[count], gate = clCreateUserEvent(context, &status);
    CHECK(status);
    for (cl_uint i = 0; i < count; i++)
        CHECK(clEnqueueNDRangeKernel(queue, kernel, dims, NULL, global, local[0] ? local : NULL, i == 0, i == 0 ? &gate : NULL, &events[i]));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    CHECK(clReleaseEvent(gate));
    for (cl_uint i = 0; i < count; i++) {
        cl_ulong start, end;
        CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
        CHECK(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
        CHECK(clReleaseEvent(events[i]));
        printf("%lld ", (long long)(end - start));
    }
    printf("\n");
}

static void read_buffer(cl_uint param) {
    struct buffer *b = buffer_of(param);
    char *data = malloc(b->size);
    CHECK(!data);
    CHECK(clEnqueueReadBuffer(queue, b->live, CL_TRUE, 0, b->size, data, 0, NULL, NULL));
    CHECK(fwrite(data, 1, b->size, stdout) != b->size);
    free(data);
}

static void obey(const char *verb, cl_uint number, const char *data, size_t length) {
    if (!strcmp(verb, "source")) set_source(data);
    else if (!strcmp(verb, "build")) build(data);
    else if (!strcmp(verb, "kernel")) set_kernel(data);
    else if (!strcmp(verb, "value")) CHECK(clSetKernelArg(kernel, number, length, data));
    else if (!strcmp(verb, "local")) CHECK(clSetKernelArg(kernel, number, strtoull(data, NULL, 10), NULL));
    else if (!strcmp(verb, "buffer")) set_buffer(number, data, length);
    else if (!strcmp(verb, "range")) set_range(number, data);
    else if (!strcmp(verb, "run")) run(number);
    else if (!strcmp(verb, "read")) read_buffer(number);
    else {
        fprintf(stderr, "host-plain: unknown request %s\n", verb);
        exit(1);
    }
}

int main(int argc, char **argv) {
    CHECK(argc != 2);
    device = find_device(atoi(argv[1]));
    cl_int status;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    CHECK(status);

    char verb[16];
    cl_uint number;
    size_t length;
    while (!fflush(stdout) && scanf("%15s %u %zu", verb, &number, &length) == 3 && getchar() == '\n') {
        char *data = calloc(length + 1, 1); // The extra byte ends a text.
        CHECK(!data || fread(data, 1, length, stdin) != length);
        obey(verb, number, data, length);
        free(data);
    }
    return 0;
}
