struct floats { float a, b, c, d; };
struct doubles { double a, b, c, d; };
struct mixed { char c; float f; };
struct words { int w[15]; };
struct large { long long w[40]; };
struct tiny { char c[3]; };
struct bits { unsigned a : 3, b : 11; };

struct floats homogeneous(struct floats f, struct doubles d, struct doubles e, struct doubles g);
struct large split(int n, struct words w, struct large l, struct tiny t);
struct mixed narrow(char c, short s, struct mixed m, struct bits b, float f, double d, float g);
long double crowded(int a, int b, int c, int d, int e, int f, int g, long long h, struct tiny t,
                    char i, long double l, _Complex double z);
