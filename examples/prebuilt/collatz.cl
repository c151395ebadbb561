// Counts the steps in which each of 1 to n reaches 1, when an even number is
// halved and an odd one is tripled and incremented.
__kernel void collatz(__global int *steps, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    int count = 0;
    for (ulong x = i + 1; x != 1; x = x % 2 ? 3 * x + 1 : x / 2) count++;
    steps[i] = count;
}
