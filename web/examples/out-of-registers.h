// Five integers leave only r9, and the span needs two
// registers. All of it goes on the stack, and the flags
// still get r9.

struct span { char *start; size_t length; };

int put(int a, int b, int c, int d, int e,
        struct span text, int flags);
