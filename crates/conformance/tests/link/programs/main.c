#include <stdio.h>

struct Point { long x, y, z; };
struct Item { char tag[40]; };
struct Handle;

struct Point middle(struct Point, struct Point);
struct Handle *open_handle(int);
int handle_depth(struct Handle *), item_sum(void), old_style(), dispatch(int), from_assembly(void);
int short_name(int), chosen(void), weak_twin(void);
extern int primes[];
extern int absent(void) __attribute__((weak));
extern _Thread_local int per_thread;

int buffer[4], started;
__attribute__((weak)) int level = 1;
__attribute__((weak)) const char *greeting(void) { return "weak"; }
__attribute__((used)) static const char stamp[] = "main";
static int counter = 10;
static int helper(void) { return ++counter; }
inline int twice(int n) { return 2 * n; }
__attribute__((constructor(200))) static void start(void) { started = started * 10 + 2; }
__attribute__((noinline)) static int first_tag(struct Item item) { return item.tag[0]; }

int main(void) {
    struct Point p = middle((struct Point){2, 4, 6}, (struct Point){4, 8, 12});
    printf("%ld %ld %ld\n", p.x, p.y, p.z);
    printf("%d %d %d\n", first_tag((struct Item){"A"}), item_sum(), handle_depth(open_handle(3)));
    printf("%s %d %d %d\n", greeting(), level, absent != 0, started);
    printf("%d %d %d %d\n", helper(), twice(primes[2]), old_style(5, 2.5), buffer[3]);
    printf("%d %d %d %d\n", dispatch(1), from_assembly(), short_name(4), per_thread);
    printf("%d %d\n", chosen(), weak_twin());
}
