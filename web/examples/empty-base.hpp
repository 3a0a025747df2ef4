// An empty base takes no room. An empty member takes a byte, and its padding
// pushes this struct past two eightbytes.
struct Allocator {};
struct Inherits : Allocator { char *data; long size; };
struct Contains { Allocator a; char *data; long size; };

void fill(Inherits i, Contains c);
