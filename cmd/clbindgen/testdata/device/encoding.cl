// The member raw has the name that the bytes would get.
typedef union { uint raw; float real; } reading;
struct __attribute__((packed)) frame { char kind; int count; };
typedef struct { char id; reading last; union { short level; double exact; }; struct frame frames[2]; } record;

kernel void keep(global record *r) {}
