#include <stdlib.h>

struct Point { long x, y, z; };
struct Item { double weights[5]; };
struct Handle { struct Handle *next; int depth; };

extern int started;
int buffer[64] __attribute__((aligned(64)));
int level = 7;
_Thread_local int per_thread = 12;
__attribute__((used)) static const char stamp[] = "shapes";
static int counter = 20;
__attribute__((noinline)) static int helper(struct Item item) { return item.weights[4] + counter++; }
__attribute__((constructor(101))) static void start(void) { started = 1, buffer[3] = buffer[63] = 9; }
extern inline int twice(int n) { return 2 * n; }

struct Point middle(struct Point a, struct Point b) {
    return (struct Point){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
}

int item_sum(void) { return helper((struct Item){{1, 2, 3, 4, 5}}); }
int handle_depth(struct Handle *handle) { return handle->depth; }

struct Handle *open_handle(int depth) {
    struct Handle *handle = calloc(1, sizeof *handle);
    handle->depth = depth;
    return handle;
}
