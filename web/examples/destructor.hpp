// The same eight bytes. A destructor needs an address to run on, so it takes the
// value out of its register. Try `~Guarded() = default;`.
struct Plain { float x, y; };
struct Guarded { float x, y; ~Guarded() {} };

void draw(Plain p, Guarded g, int n);
