// Edit this, or paste your own C or LLVM IR.

struct P { double x; int y; };
struct Big { long a, b, c; };

struct Big f(struct P p, struct Big b);
