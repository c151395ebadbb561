// Features that no driver at hand has: OpenGL sharing and depth images, built
// on the real driver's buffers and images; and a device without images.
#include <stdlib.h>
#include <string.h>

#include "fakecl.h"

static int features;

EXPORT void fakecl_set_features(int bits) { features = bits; }

enum {
	INVALID_VALUE = -30, INVALID_CONTEXT = -34, INVALID_OPERATION = -59, INVALID_GL_OBJECT = -60,
	INVALID_MIP_LEVEL = -62, INVALID_PROPERTY = -64, INVALID_GL_SHAREGROUP = -1000,
	DEVICE_IMAGE_SUPPORT = 0x1016, DEVICE_EXTENSIONS = 0x1030, CONTEXT_PLATFORM = 0x1084, IMAGE_FORMAT = 0x1110,
	ORDER_R = 0x10B0, ORDER_RGBA = 0x10B5, ORDER_DEPTH = 0x10BD, UNORM8 = 0x10D2, UNORM16 = 0x10D3, FLOAT = 0x10DE,
	IMAGE2D = 0x10F1, IMAGE3D = 0x10F2, GL_TEXTURE_2D = 0x0DE1, GL_TEXTURE_3D = 0x806F,
};

struct format { uint32_t order, type; };
struct desc { uint32_t type; size_t size[3], layers, pitches[2]; uint32_t levels, samples; word buffer; };

// OpenGL's objects. Each has 64 bytes, which reach the device only when it is
// acquired and come back only when it is released. Names are indexes.
enum { GL_BYTES = 64, GL_OBJECTS = 5 };
static struct gl_object {
	int made_by;
	uint32_t target, level, image_type;
	size_t size[3];
	int acquired;
	unsigned char bytes[GL_BYTES];
} gl_objects[GL_OBJECTS] = {
	[1] = {.made_by = ID_clCreateFromGLBuffer},
	[2] = {.made_by = ID_clCreateFromGLTexture, .target = GL_TEXTURE_2D, .level = 1, .image_type = IMAGE2D, .size = {8, 2, 1}},
	[3] = {.made_by = ID_clCreateFromGLTexture, .target = GL_TEXTURE_3D, .image_type = IMAGE3D, .size = {4, 2, 2}},
	[4] = {.made_by = ID_clCreateFromGLRenderbuffer, .image_type = IMAGE2D, .size = {4, 4, 1}},
};

EXPORT unsigned char *fakecl_gl_bytes(int name) { return gl_objects[name].bytes; }

// Tags below GL_OBJECTS are OpenGL names.
enum { SHARING_CONTEXT = GL_OBJECTS, DEPTH_IMAGE };

static word get_extensions(word *a) {
	static const char more[] = " cl_khr_gl_sharing";
	size_t size = 0;
	word code = REAL(clGetDeviceInfo, a[0], a[1], a[2], a[3], (word)&size);
	size += sizeof more - 1;
	if ((int32_t)code != 0) return code;
	if (a[3] && a[2] < size) return (word)INVALID_VALUE;
	if (a[3]) strcat((char *)a[3], more);
	if (a[4]) *(size_t *)a[4] = size;
	return 0;
}

// create_context takes an OpenGL context only if each handle is its property's
// number plus one, so a handle under the wrong property is refused.
static word create_context(word *a) {
	word *given = (word *)a[0], kept[3] = {0};
	int shared = 0, needed = 2; // the context and its display; Apple's share group is both
	for (; given && given[0]; given += 2) {
		if (given[0] == CONTEXT_PLATFORM) {
			kept[0] = given[0], kept[1] = given[1];
		} else if (given[1] != given[0] + 1) {
			return fail_with(a[5], INVALID_GL_SHAREGROUP);
		} else {
			shared += given[0] == 0x10000000 ? needed : 1;
		}
	}
	if (shared && shared != needed) return fail_with(a[5], INVALID_PROPERTY);
	pending_tag = shared ? SHARING_CONTEXT : 0;
	return REAL(clCreateContext, (word)kept, a[1], a[2], a[3], a[4], a[5]);
}

static word create_from_gl(int id, word context, word flags, uint32_t target, uint32_t level, uint32_t name, word errcode) {
	if (tag_of(context) != SHARING_CONTEXT) return fail_with(errcode, INVALID_CONTEXT);
	if (name == 0 || name >= GL_OBJECTS) return fail_with(errcode, INVALID_GL_OBJECT);
	struct gl_object *o = &gl_objects[name];
	if (o->made_by != id || o->target != target) return fail_with(errcode, INVALID_GL_OBJECT);
	if (o->level != level) return fail_with(errcode, INVALID_MIP_LEVEL);
	o->acquired = 0;
	pending_tag = name;
	if (!o->image_type) return REAL(clCreateBuffer, context, flags, GL_BYTES, 0, errcode);
	struct format format = {ORDER_RGBA, UNORM8};
	struct desc desc = {.type = o->image_type, .size = {o->size[0], o->size[1], o->size[2]}};
	return REAL(clCreateImage, context, flags, (word)&format, (word)&desc, 0, errcode);
}

static word pass_gl_objects(word *a, int acquire) {
	const word *handles = (const word *)a[2];
	const size_t origin[3] = {0};
	if (((uint32_t)a[1] == 0) != (handles == NULL)) return (word)INVALID_VALUE;
	for (uint32_t i = 0; i < (uint32_t)a[1]; i++) {
		word name = tag_of(handles[i]), code;
		if (name == 0 || name >= GL_OBJECTS) return (word)INVALID_GL_OBJECT;
		struct gl_object *o = &gl_objects[name];
		if (o->acquired == acquire) return (word)INVALID_OPERATION;
		o->acquired = acquire;
		if (o->image_type) {
			code = forward(acquire ? ID_clEnqueueWriteImage : ID_clEnqueueReadImage,
				(word[MAX_ARGS]){a[0], handles[i], 0, (word)origin, (word)o->size, 0, 0, (word)o->bytes, a[3], a[4]});
		} else {
			code = forward(acquire ? ID_clEnqueueWriteBuffer : ID_clEnqueueReadBuffer,
				(word[MAX_ARGS]){a[0], handles[i], 0, 0, GL_BYTES, (word)o->bytes, a[3], a[4]});
		}
		if ((int32_t)code != 0) return code;
	}
	return a[5] ? REAL(clEnqueueMarkerWithWaitList, a[0], 0, 0, a[5]) : 0;
}

// list_formats adds the depth formats, and one of a vendor's own.
static word list_formats(word *a) {
	static const struct format more[] = {{ORDER_DEPTH, FLOAT}, {ORDER_DEPTH, UNORM16}, {0x410E, UNORM8}};
	uint32_t count = 0;
	word code = REAL(clGetSupportedImageFormats, a[0], a[1], a[2], a[3], a[4], (word)&count);
	uint32_t total = count + sizeof more / sizeof *more;
	if (a[4] && (uint32_t)a[3] >= total) memcpy((struct format *)a[4] + count, more, sizeof more);
	if (a[5]) *(uint32_t *)a[5] = total;
	return code;
}

static word with_depth_images(int id, word *a) {
	if (id == ID_clGetSupportedImageFormats) return list_formats(a);
	if (id == ID_clCreateImage && ((struct format *)a[2])->order == ORDER_DEPTH) {
		struct format red = {ORDER_R, ((struct format *)a[2])->type};
		pending_tag = DEPTH_IMAGE;
		return REAL(clCreateImage, a[0], a[1], (word)&red, a[3], a[4], a[5]);
	}
	word result = forward(id, a);
	if (id == ID_clGetImageInfo && (uint32_t)a[1] == IMAGE_FORMAT && a[3] && tag_of(a[0]) == DEPTH_IMAGE) {
		((struct format *)a[3])->order = ORDER_DEPTH;
	}
	return result;
}

word perform(int id, word *a) {
	if (features & GL_SHARING) switch (id) {
		case ID_clGetDeviceInfo:
			if ((uint32_t)a[1] == DEVICE_EXTENSIONS) return get_extensions(a);
			break;
		case ID_clCreateContext:
			return create_context(a);
		case ID_clCreateFromGLBuffer:
		case ID_clCreateFromGLRenderbuffer:
			return create_from_gl(id, a[0], a[1], 0, 0, a[2], a[3]);
		case ID_clCreateFromGLTexture:
			return create_from_gl(id, a[0], a[1], a[2], a[3], a[4], a[5]);
		case ID_clEnqueueAcquireGLObjects:
		case ID_clEnqueueReleaseGLObjects:
			return pass_gl_objects(a, id == ID_clEnqueueAcquireGLObjects);
	}
	word result = features & DEPTH_IMAGES ? with_depth_images(id, a) : imitate(features, id, a);
	if (features & NO_IMAGES && id == ID_clGetDeviceInfo && (uint32_t)a[1] == DEVICE_IMAGE_SUPPORT && a[3]) {
		*(uint32_t *)a[3] = 0;
	}
	return result;
}
