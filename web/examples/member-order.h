// Padding makes this 24 bytes, and more than 16 go in
// memory. Follow the advice, and it travels in two
// registers.

struct entry { bool flag; long key; int count; };

long lookup(struct entry e);
