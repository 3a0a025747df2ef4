// The callee takes its own arguments off the stack, and its symbol says how many
// bytes those are.
struct point { int x, y; };

int __stdcall move(void *window, struct point to, char flags);
int __fastcall quick(void *window, int x, int y);
