// An empty struct has no bytes in C, and one in C++.
struct tag {};
struct tagged { struct tag t; long a, b; };

void send(struct tagged v, int n);
