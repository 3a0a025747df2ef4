struct point { int x, y; };
struct box { double w, h, d; };

int distance(struct point p, int scale);
struct box grow(double by);
void *find(long id);
void flush(void);
