// `b` skips s1 to start at d1, and `c` then fills the gap. `r` finds two core
// registers left, and the rest of it goes on the stack.
struct rect { int x, y, w, h; };

void place(float a, double b, float c, long long id, struct rect r);
