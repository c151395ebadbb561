package cl

// Context properties that name an OpenGL context, for [Platform.CreateContext].
const (
	GLContext          = 0x2008
	EGLDisplay         = 0x2009
	GLXDisplay         = 0x200A
	WGLHDC             = 0x200B
	CGLShareGroupApple = 0x10000000
)

// The functions below need cl_khr_gl_sharing or cl_APPLE_gl_sharing. Without
// it the loader may jump to a null entry point.

// CreateFromGLBuffer calls clCreateFromGLBuffer.
func (c Context) CreateFromGLBuffer(flags MemFlag, buffer uint32) (Mem, error) {
	m, err := clCreateFromGLBuffer.create(uintptr(c), uintptr(flags), uintptr(buffer))
	return Mem(m), err
}

// CreateFromGLTexture calls clCreateFromGLTexture.
func (c Context) CreateFromGLTexture(flags MemFlag, target uint32, level int32, texture uint32) (Mem, error) {
	m, err := clCreateFromGLTexture.create(uintptr(c), uintptr(flags), uintptr(target), uintptr(level), uintptr(texture))
	return Mem(m), err
}

// CreateFromGLRenderbuffer calls clCreateFromGLRenderbuffer.
func (c Context) CreateFromGLRenderbuffer(flags MemFlag, renderbuffer uint32) (Mem, error) {
	m, err := clCreateFromGLRenderbuffer.create(uintptr(c), uintptr(flags), uintptr(renderbuffer))
	return Mem(m), err
}

// AcquireGLObjects calls clEnqueueAcquireGLObjects.
func (q Queue) AcquireGLObjects(objects []Mem, s Sync) error {
	return s.enqueue(clEnqueueAcquireGLObjects, uintptr(q), uintptr(len(objects)), uintptr(first(objects)))
}

// ReleaseGLObjects calls clEnqueueReleaseGLObjects.
func (q Queue) ReleaseGLObjects(objects []Mem, s Sync) error {
	return s.enqueue(clEnqueueReleaseGLObjects, uintptr(q), uintptr(len(objects)), uintptr(first(objects)))
}
