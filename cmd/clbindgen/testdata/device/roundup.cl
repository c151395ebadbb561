// These read their group, so that no guard is proved, and report it in shape.

//clbindgen:global Nx, Ny
//clbindgen:group 16, 16
//clbindgen:roundup
kernel void mesh(global int *cells, global int2 *shape, int Nx, int Ny) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x + y == 0) *shape = (int2)(get_global_size(0), get_global_size(1));
    if (x < Nx && y < Ny) cells[y * Nx + x] += 1;
}

//clbindgen:global n
//clbindgen:roundup
kernel void any_group(global int2 *shape, int n) {
    if (get_global_id(0) == 0) *shape = (int2)(get_global_size(0), get_local_size(0));
}

//clbindgen:roundup
kernel void any_size(global int2 *shape) {
    if (get_local_id(0) + get_group_id(0) == 0) *shape = (int2)(get_global_size(0), get_local_size(0));
}
