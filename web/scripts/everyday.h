/* C as headers and pastes have it, for samples.mjs. Each paragraph stands alone. Größe. */

#ifndef EVERYDAY_H
#define EVERYDAY_H 1
#if defined(__GNUC__) && __GNUC__ >= 4 || !defined _WIN32 && (1 << 2) > 'a' % 3 ? 1 : 0
#define API __attribute__((visibility("default")))
#elif __has_include(<stdio.h>) || __has_attribute(packed)
#define API \
  __declspec(dllexport)
#else
#error "no compiler"
#endif
#ifdef __cplusplus
extern "C" {
#endif
API extern int version(void);
#undef API
#endif

#define JOIN(a, b) a##b
#define DECLARE(name, ...) void JOIN(do_, name)(int first, ##__VA_ARGS__) __asm__(#name "_v2")
#if __has_include(<stdint.h>) && __has_builtin(__builtin_expect) && __has_attribute(aligned)
DECLARE(it, char text[__LINE__]);
#endif

#include <stdint.h>
#include <stdio.h>
#include <stdarg.h>
#include <stdbool.h>
uint64_t standard(size_t n, FILE *restrict out, va_list rest, bool flag);

#include "given.h"
#include <absent/config.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <linux/absent.h>
#warning "old"
#if HAVE_LONG
typedef long number;
#endif
struct doubtful { number n; char name[NAME_MAX]; };
EXPORT handle CALL open_it(struct doubtful d, unknown_t *u, given g) NOTHROW;

typedef enum colour { RED = 1 << 0, GREEN = RED | 0x2u, BLUE = -(int)sizeof(long), LAST = '\n' } colour;
enum small : unsigned char { ONE = 1 > 0 ? ~0 & 1 : !2, TWO };
typedef void (*callback)(void *data, colour c, enum small s);
struct table { callback each; int (*compare)(const void *, const void *); };

struct nested { struct { float x, y; } at; union { int i; float f[2]; }; unsigned a : 3, : 0; };
struct flexible { short count; char items[]; };
struct empty {};
struct holes { struct empty none[2]; float after; long : 32; struct { long double only; } in[0]; };
struct wrapper { struct { __float128 only[1]; } in; } wrapped(struct holes h, union { struct empty e; float f; } u);
struct large { double cells[4][40]; struct nested inner[3]; };
struct large records(struct nested n, struct flexible f, struct empty e, struct large l);

#pragma pack(push, 1)
struct wire { char kind; int length; };
#pragma pack(pop)
struct __attribute__((packed, aligned(16))) line { _Alignas(8) char bytes[16]; };
_Static_assert(_Alignof(struct wire) == 1 && __builtin_offsetof(struct wire, length) == 1, "packed");
[[nodiscard]] struct wire packing(struct line l) __attribute__((nonnull, format(printf, 1, 2)));

typedef float quad __attribute__((vector_size(16)));
_Complex double scalars(_Complex float c, long double l, __int128 i, unsigned _BitInt(7) b, _Float16 h);
_Complex long double others(quad q, _Atomic(long) a, __float128 f, signed char s, _Bool yes);
void crowded(long, long, long, long, long, __int128, long, char, struct { char c[3]; } small);

static const int limits[] = { 1, 2, [4] = 3 };
extern const char *const names[2], letter;
static inline int twice(int value) { return value * 2; }
__typeof__(limits[0]) typed(int array[static 4], int function(void));
int old();
int __cdecl plain(void (__attribute__((sysv_abi, noreturn)) *f)(int)) __attribute__((deprecated("no"), unheard_of));
__m128 intrinsic(__uint128_t wide, svint32_t scalable);
int print(const char *format, ...);
int print(const char *format, ...);
