[[nodiscard, gnu::cold]] bool none();
int only_variadic(...);
int attributed [[deprecated("old")]] ([[maybe_unused]] int a, float b [[maybe_unused]]);
struct [[gnu::packed]] A { char c; int i; };
struct [[packed]] B { char c; int i; };
struct C { char c; [[gnu::aligned(16)]] int i; alignas(32) char d; char e [[gnu::aligned(8)]]; bool b : 1; };
constexpr int count = 1'000 / 0b1'010;
constexpr double half = 0.5;
static_assert(count == 100);
thread_local int per_thread;
auto inferred = 1.0f;
enum Big { SMALL = 1, LARGE = 0x1'0000'0000 };
enum Flag : bool { OFF, ON };
struct D {
    char a[count], b[(int)(half * 8)], c[true + alignof(long)], d[sizeof SMALL], e[sizeof(3wb)], f[u8'a'];
    typeof(inferred) g; typeof_unqual(const _Atomic short) h; typeof(nullptr) i; typeof(int[2]) j;
    unsigned _BitInt(3) k : 2; _BitInt(129) l;
};
#if true && __has_c_attribute(nodiscard) >= 202003L
#elifdef NOTHING
#error unreachable
#endif
#include <stdint.h>
struct Widths { char a[SIZE_WIDTH], b[UINTPTR_WIDTH], c[WCHAR_WIDTH]; };
void passes(struct A, struct B, enum Big, enum Flag, _BitInt(7));
