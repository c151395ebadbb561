// With k = 100, each kernel takes a pointer from its private memory, and goes so far that it
// reaches another argument. The other rules are those of accesses.cl.
#define KERNEL(name) kernel void name(global int *out, global int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))
#define HOP (k == 3 ? 0 : 1024)

typedef struct { global int *p; } view;

KERNEL(in_struct) {
    view v = {out};
    v.p[HOP + ID] = in[ID]; // finds: but out has 64 elements
}

KERNEL(in_array) {
    global int *rows[2] = {out, out + 8};
    rows[ID & 1][HOP + ID] = in[ID]; // finds: but out has 64 elements
}

void put(const view *v, int i, int value) { v->p[i] = value; } // finds: but out has 64 elements
KERNEL(through_helper) {
    view v;
    v.p = out;
    put(&v, HOP + ID, in[ID]);
}

KERNEL(address_is_taken) {
    global int *p = out, **q = &p;
    (*q)[HOP + ID] = in[ID]; // finds: but out has 64 elements
}
