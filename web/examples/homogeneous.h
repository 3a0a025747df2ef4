// Up to four floats of one type get a register each. Anything else over 16 bytes
// goes by the address of a copy, and a large result has x8 to itself.
struct rgba { float r, g, b, a; };
struct mixed { double x, y; int n; };

struct mixed blend(struct rgba c, struct mixed m);
