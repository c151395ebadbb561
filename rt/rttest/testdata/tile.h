// It lacks a barrier.
int mirror(local int *tile, int value) {
    int i = get_local_id(0);
    tile[i] = value;
    return tile[get_local_size(0) - 1 - i];
}
