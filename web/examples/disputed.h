// To gcc an unnamed bit-field is an integer, and to clang it is padding.
// Both answers are shown, whichever compiler is chosen.
struct bits { float f; int : 32; };

void unnamed(struct bits b, int n);
