// A struct of one scalar is that scalar. Any other goes by address.
struct metres { double value; };
struct point { int x, y; };

struct point locate(struct metres m, struct point from, short n);
