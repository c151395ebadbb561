// Forwards each call to the real OpenCL library, counts the references that
// the caller holds, and fails a chosen call.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "fakecl.h"

enum kind { PLAIN, CREATE, RETAIN, RELEASE, ENQUEUE, MAP, UNMAP, ALLOCATE, FREE };
enum { OUT_OF_HOST_MEMORY = -6 };

typedef word (*function)(word, word, word, word, word, word, word, word, word, word, word, word, word);

static struct entry {
	const char *name;
	int count;
	enum kind kind;
	function real;
} entries[] = {
#define X(name, count, kind) {#name, count, kind, NULL},
#include "entries.h"
#undef X
};

__attribute__((constructor)) static void load(void) {
	void *library = dlopen(getenv("FAKECL_REAL"), RTLD_NOW | RTLD_LOCAL);
	if (!library) {
		fprintf(stderr, "fakecl: %s\n", dlerror());
		exit(1);
	}
	for (int id = 0; id < ENTRIES; id++) entries[id].real = (function)dlsym(library, entries[id].name);
}

word forward(int id, const word *a) {
	return entries[id].real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

// held is a handle, mapping or allocation that the caller has references to.
struct held {
	struct held *next;
	word handle, tag;
	int references, origin;
};

enum { BUCKETS = 4093 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards all below
static struct held *buckets[BUCKETS];
static long live[ENTRIES];   // references, by the call that made the handle
static long strays[ENTRIES]; // releases of what the caller did not hold
static long countdown;       // calls until the one that fails, or 0
static int failed = -1;

_Thread_local word pending_tag;

static struct held **find(word handle) {
	struct held **at = &buckets[handle % BUCKETS];
	while (*at && (*at)->handle != handle) at = &(*at)->next;
	return at;
}

word tag_of(word handle) {
	pthread_mutex_lock(&lock);
	struct held *h = *find(handle);
	word tag = h ? h->tag : 0;
	pthread_mutex_unlock(&lock);
	return tag;
}

static void gain(int id, word handle) {
	pthread_mutex_lock(&lock);
	struct held **at = find(handle);
	if (!*at) {
		*at = malloc(sizeof **at);
		**at = (struct held){.handle = handle, .tag = pending_tag, .origin = id};
	}
	(*at)->references++;
	live[(*at)->origin]++;
	pthread_mutex_unlock(&lock);
}

// lose reports whether the caller held the handle.
static int lose(int id, word handle) {
	pthread_mutex_lock(&lock);
	struct held **at = find(handle), *h = *at;
	int held = h != NULL;
	if (!held) {
		strays[id]++;
	} else if (live[h->origin]--, --h->references == 0) {
		*at = h->next;
		free(h);
	}
	pthread_mutex_unlock(&lock);
	return held;
}

static int must_fail(int id) {
	pthread_mutex_lock(&lock);
	int now = countdown > 0 && --countdown == 0;
	if (now) failed = id;
	pthread_mutex_unlock(&lock);
	return now;
}

static word dispatch(int id, word *a) {
	enum kind kind = entries[id].kind;
	int last = entries[id].count - 1;
	int fail = kind != FREE && must_fail(id);
	pending_tag = 0;

	if (kind == RELEASE || kind == FREE || kind == UNMAP) {
		// A caller can do nothing about these failing, so they still take effect.
		if (!lose(id, a[kind == RELEASE ? 0 : kind == FREE ? 1 : 2])) return (word)OUT_OF_HOST_MEMORY;
		if (fail) {
			if (kind == UNMAP) a[last] = 0;
			perform(id, a);
		}
	}
	if (fail) {
		if (kind == CREATE || kind == MAP) return fail_with(a[last], OUT_OF_HOST_MEMORY);
		return kind == ALLOCATE ? 0 : (word)OUT_OF_HOST_MEMORY;
	}

	word result = perform(id, a);
	int returns_handle = kind == CREATE || kind == MAP || kind == ALLOCATE;
	if (returns_handle ? result == 0 : (int32_t)result != 0) return result;
	if (returns_handle) gain(id, result);
	if (kind == RETAIN) gain(id, a[0]);
	word event = kind == MAP ? a[last - 1] : kind == ENQUEUE || kind == UNMAP ? a[last] : 0;
	if (event) gain(id, *(word *)event);
	return result;
}

#define LIST1(T) T a0
#define LIST2(T) LIST1(T), T a1
#define LIST3(T) LIST2(T), T a2
#define LIST4(T) LIST3(T), T a3
#define LIST5(T) LIST4(T), T a4
#define LIST6(T) LIST5(T), T a5
#define LIST7(T) LIST6(T), T a6
#define LIST8(T) LIST7(T), T a7
#define LIST9(T) LIST8(T), T a8
#define LIST10(T) LIST9(T), T a9
#define LIST11(T) LIST10(T), T a10
#define LIST13(T) LIST11(T), T a11, T a12

#define X(name, count, kind) \
	EXPORT word name(LIST##count(word)) { return dispatch(ID_##name, (word[MAX_ARGS]){LIST##count()}); }
#include "entries.h"
#undef X

// What follows is for the tests.

// fakecl_name returns NULL past the last entry point.
EXPORT const char *fakecl_name(int id) { return id < ENTRIES ? entries[id].name : NULL; }

// fakecl_balance is the references that stem from an entry point, less the
// times that it released what the caller did not hold.
EXPORT long fakecl_balance(int id) {
	pthread_mutex_lock(&lock);
	long n = live[id] - strays[id];
	pthread_mutex_unlock(&lock);
	return n;
}

// fakecl_fail makes the n-th call from now fail, or none if n is 0. It returns
// the entry point that failed since it was last called, or -1.
EXPORT int fakecl_fail(long n) {
	pthread_mutex_lock(&lock);
	int id = failed;
	countdown = n, failed = -1;
	pthread_mutex_unlock(&lock);
	return id;
}

// fakecl_heap returns the bytes that malloc has given out, or 0 if unknown.
EXPORT long fakecl_heap(void) {
#if defined __GLIBC__ && __GLIBC_MINOR__ >= 33
	struct mallinfo2 m = mallinfo2();
	return (long)(m.uordblks + m.hblkhd);
#else
	return 0;
#endif
}
