// The benchmark's plain C host: host-c DEVICE_INDEX KERNELS.cl
// bench/main.go describes what it reads and prints.
#include "device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SET(kernel, index, value) CHECK(clSetKernelArg(kernel, index, sizeof(value), &(value)))

enum { LARGEST = 256 << 20, MAX_LANES = 8, PIECES = 16, MAX_PIPELINES = 2 };

static cl_device_id device;
static cl_context context;
static cl_program program;

static long long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static cl_mem new_buffer(cl_mem_flags flags, size_t size) {
    cl_int status;
    cl_mem m = clCreateBuffer(context, CL_MEM_READ_WRITE | flags, size, NULL, &status);
    CHECK(status);
    return m;
}

static cl_command_queue new_queue(void) {
    cl_int status;
    cl_command_queue q = clCreateCommandQueue(context, device, 0, &status);
    CHECK(status);
    return q;
}

static void *new_pinned(cl_command_queue q, size_t size) {
    cl_int status;
    void *host = clEnqueueMapBuffer(q, new_buffer(CL_MEM_ALLOC_HOST_PTR, size), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                    0, size, 0, NULL, NULL, &status);
    CHECK(status);
    return host;
}

static cl_kernel new_kernel(const char *name) {
    cl_int status;
    cl_kernel k = clCreateKernel(program, name, &status);
    CHECK(status);
    return k;
}

static void fill(cl_command_queue q, cl_mem m, float value, size_t size) {
    CHECK(clEnqueueFillBuffer(q, m, &value, sizeof value, 0, size, 0, NULL, NULL));
}

// A lane is a queue with its own kernel objects, and two sets of buffers for
// launches to alternate between.
static struct lane {
    cl_command_queue q;
    cl_kernel four, thirty, window;
    cl_mem out[2], in[2];
    int count;
} lanes[MAX_LANES];

static struct lane *open_lane(int i) {
    struct lane *l = &lanes[i];
    if (l->q) return l;
    l->q = new_queue();
    l->four = new_kernel("four");
    l->thirty = new_kernel("thirty");
    l->window = new_kernel("window");
    for (int k = 0; k < 2; k++) {
        fill(l->q, l->out[k] = new_buffer(0, 8), 0, 8);
        fill(l->q, l->in[k] = new_buffer(0, 8), 0, 8);
    }
    CHECK(clFinish(l->q));
    return l;
}

// verify checks the sum of the steps that have run, and starts it again.
static void verify(struct lane *l, int sum) {
    for (int k = 0, part; k < 2; k++) {
        CHECK(clEnqueueReadBuffer(l->q, l->out[k], CL_TRUE, 0, sizeof part, &part, 0, NULL, NULL));
        sum -= part;
        fill(l->q, l->out[k], 0, 8);
    }
    CHECK(sum);
    CHECK(clFinish(l->q));
}

// enqueue runs one group of the size that rt picks.
static void enqueue(struct lane *l, cl_kernel kernel) {
    size_t size = 256;
    CHECK(clEnqueueNDRangeKernel(l->q, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
}

static void four(struct lane *l, int i) {
    int k = i & 1, n = k + 1;
    SET(l->four, 0, l->out[k]);
    SET(l->four, 1, l->in[k]);
    SET(l->four, 2, n);
    SET(l->four, 3, n);
    enqueue(l, l->four);
}

// four_same sets the arguments only once.
static void four_same(struct lane *l, int i) {
    if (i == 0) four(l, 1);
    else enqueue(l, l->four);
}

static void thirty(struct lane *l, int i) {
    int k = i & 1, n = k + 1;
    float f = k;
    SET(l->thirty, 0, l->out[k]);
    for (int a = 1; a < 10; a++) SET(l->thirty, a, l->in[k]);
    for (int a = 10; a < 20; a++) SET(l->thirty, a, f);
    for (int a = 20; a < 30; a++) SET(l->thirty, a, n);
    enqueue(l, l->thirty);
}

// window alternates between images of 1 × 2 and 2 × 1 pixels.
static void window(struct lane *l, int i) {
    int k = i & 1, w = k + 1, h = 2 - k;
    size_t global[] = {256, h}, local[] = {256, 1};
    SET(l->window, 0, l->out[k]);
    SET(l->window, 1, l->in[k]);
    SET(l->window, 2, w);
    SET(l->window, 3, k);
    SET(l->window, 4, w);
    SET(l->window, 5, h);
    CHECK(clEnqueueNDRangeKernel(l->q, l->window, 2, NULL, global, local, 0, NULL, NULL));
}

static void round_trip(struct lane *l, int i) {
    four(l, i);
    CHECK(clFinish(l->q));
}

static long long launches(void (*launch)(struct lane *, int), int count) {
    long long start = now();
    for (int i = 0; i < count; i++) launch(lanes, i);
    CHECK(clFinish(lanes->q));
    long long elapsed = now() - start;
    verify(lanes, launch == four_same ? 2 * count : count + count / 2);
    return elapsed;
}

static void *thread(void *arg) {
    struct lane *l = arg;
    for (int i = 0; i < l->count; i++) four(l, i);
    CHECK(clFinish(l->q));
    return NULL;
}

static long long threads(int n, int count) {
    pthread_t ids[MAX_LANES];
    CHECK(n > MAX_LANES);
    for (int i = 0; i < n; i++) open_lane(i)->count = count;
    long long start = now();
    for (int i = 0; i < n; i++) CHECK(pthread_create(&ids[i], NULL, thread, &lanes[i]));
    for (int i = 0; i < n; i++) CHECK(pthread_join(ids[i], NULL));
    long long elapsed = now() - start;
    for (int i = 0; i < n; i++) verify(&lanes[i], count + count / 2);
    return elapsed;
}

static long long transfers(int writing, int pinning, size_t size, int count) {
    static cl_mem buffer;
    static char *plain, *pinned;
    cl_command_queue q = lanes->q;
    if (!buffer) {
        fill(q, buffer = new_buffer(0, LARGEST), 0, LARGEST);
        CHECK(!(plain = malloc(LARGEST)));
        pinned = new_pinned(q, LARGEST);
        memset(plain, 1, LARGEST);
        memset(pinned, 1, LARGEST);
    }
    char *host = pinning ? pinned : plain;
    long long start = now();
    for (int i = 0; i < count; i++)
        CHECK(writing ? clEnqueueWriteBuffer(q, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL)
                      : clEnqueueReadBuffer(q, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL));
    return now() - start;
}

// A pipeline takes pieces of pinned memory through two pairs of buffers, with a
// queue for each of its three stages.
static struct pipeline {
    size_t size;
    cl_command_queue up, compute, down;
    cl_kernel churn;
    cl_mem in[2], out[2];
    cl_uint *from, *to;
} pipelines[MAX_PIPELINES];

static struct pipeline *open_pipeline(size_t size) {
    struct pipeline *p = pipelines;
    for (; p->size && p->size != size; p++) CHECK(p + 1 == pipelines + MAX_PIPELINES);
    if (p->size) return p;
    *p = (struct pipeline){.size = size, .up = new_queue(), .compute = new_queue(), .down = new_queue(), .churn = new_kernel("churn")};
    for (int k = 0; k < 2; k++) {
        p->in[k] = new_buffer(0, size);
        p->out[k] = new_buffer(0, size);
    }
    p->from = new_pinned(lanes->q, PIECES * size);
    p->to = new_pinned(lanes->q, PIECES * size);
    for (size_t i = 0; i < PIECES * size / 4; i++) p->from[i] = i / (size / 4);
    return p;
}

static void release(cl_event e) {
    if (e) CHECK(clReleaseEvent(e));
}

static long long run_pipeline(size_t size, int count) {
    struct pipeline *p = open_pipeline(size);
    cl_device_type type;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    int n = size / 4, rounds = type == CL_DEVICE_TYPE_CPU ? 4 : 1024;
    size_t global = n, local = 256;
    SET(p->churn, 2, rounds);
    SET(p->churn, 3, n);
    cl_event computed[2] = {0}, read[2] = {0};
    long long start = now();
    for (int i = 0; i < count * PIECES; i++) {
        int k = i & 1, reused = i >= 2;
        size_t at = (size_t)(i % PIECES) * n;
        cl_event waits[2] = {0, read[k]};
        CHECK(clEnqueueWriteBuffer(p->up, p->in[k], CL_FALSE, 0, size, p->from + at, reused, reused ? &computed[k] : NULL, &waits[0]));
        CHECK(clFlush(p->up));
        release(computed[k]);
        SET(p->churn, 0, p->out[k]);
        SET(p->churn, 1, p->in[k]);
        CHECK(clEnqueueNDRangeKernel(p->compute, p->churn, 1, NULL, &global, &local, 1 + reused, waits, &computed[k]));
        CHECK(clFlush(p->compute));
        release(waits[0]);
        release(waits[1]);
        CHECK(clEnqueueReadBuffer(p->down, p->out[k], CL_FALSE, 0, size, p->to + at, 1, &computed[k], &read[k]));
        CHECK(clFlush(p->down));
    }
    CHECK(clFinish(p->down));
    long long elapsed = now() - start;
    for (int k = 0; k < 2; k++) {
        release(computed[k]);
        release(read[k]);
    }
    for (size_t piece = 0; piece < PIECES; piece++) {
        cl_uint want = piece, *first = p->to + piece * n, *last = first + n - 1;
        for (int r = 0; r < rounds; r++) want = want * want + 12345;
        want += piece;
        CHECK(*first != want || *last != want);
        *first = *last = 0;
    }
    return elapsed;
}

// vec_add leaves the group to the driver, as most host code does.
static long long vec_add(size_t size, int count) {
    cl_command_queue q = lanes->q;
    cl_kernel kernel = new_kernel("vec_add");
    cl_mem a = new_buffer(0, 4 * size), b = new_buffer(0, 4 * size);
    int n = size;
    fill(q, a, 0, 4 * size);
    fill(q, b, 1, 4 * size);
    SET(kernel, 0, a);
    SET(kernel, 1, b);
    SET(kernel, 2, n);
    long long start = 0;
    for (int i = -1; i < count; i++) {
        CHECK(clEnqueueNDRangeKernel(q, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
        if (i < 0) CHECK(clFinish(q)), start = now();
    }
    CHECK(clFinish(q));
    long long elapsed = now() - start;
    float last;
    CHECK(clEnqueueReadBuffer(q, a, CL_TRUE, 4 * (size - 1), 4, &last, 0, NULL, NULL));
    CHECK(last != count + 1);
    CHECK(clReleaseMemObject(a) | clReleaseMemObject(b) | clReleaseKernel(kernel));
    return elapsed;
}

static void open_device(cl_uint index, const char *path) {
    device = find_device(index);

    static char text[1 << 16];
    const char *source = text;
    cl_int status;
    FILE *file = fopen(path, "r");
    CHECK(!file || !fread(text, 1, sizeof text - 1, file) || fclose(file));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    open_lane(0);
}

static long long run(const char *job, size_t size, int count) {
    if (!strcmp(job, "four")) return launches(four, count);
    if (!strcmp(job, "four-same")) return launches(four_same, count);
    if (!strcmp(job, "thirty")) return launches(thirty, count);
    if (!strcmp(job, "window")) return launches(window, count);
    if (!strcmp(job, "round-trip")) return launches(round_trip, count);
    if (!strcmp(job, "threads")) return threads(size, count);
    if (!strcmp(job, "pipeline")) return run_pipeline(size, count);
    if (!strcmp(job, "vec-add")) return vec_add(size, count);
    int writing = !strncmp(job, "write", 5);
    CHECK(!writing && strncmp(job, "read", 4));
    return transfers(writing, strstr(job, "pinned") != NULL, size, count);
}

int main(int argc, char **argv) {
    CHECK(argc != 3);
    setvbuf(stdout, NULL, _IOLBF, 0);
    open_device(atoi(argv[1]), argv[2]);
    char job[32];
    size_t size;
    int count;
    while (scanf("%31s %zu %d", job, &size, &count) == 3) printf("%lld\n", run(job, size, count));
    return 0;
}
