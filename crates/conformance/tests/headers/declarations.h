/* Declarators. */
struct Pair { double x; int y; };
struct Pair (*(*returns_pointer(int a, float b[static 3]))(struct Pair))[2];
void (parenthesised)(int (x), int (*)(int), int (), float ([3]), struct Pair (p));
long unsigned long const static inline volatile int order(short signed s) { return s; }
void variable_length(int n, float m[n][n], int (*p)[*], char c[sizeof n]);
typedef struct Pair function_type(struct Pair, char);
function_type through_typedef, *pointer_result(void);
__typeof__(through_typedef) through_typeof;
typedef char Shadowed;
void shadows(float Shadowed, __typeof__(Shadowed) b);
void after_shadow(Shadowed s), unsigned_shadow(unsigned Shadowed);
typedef void Nothing;
Nothing takes_nothing(Nothing);
struct Later;
void before_definition(struct Later);
struct Later { float a, b, c; };
typedef enum Forward Forward;
enum Forward { FORWARD = 200 };
Forward forward_enum(Forward f);
struct Table { struct Pair (*get)(int); void (*many[2])(float); struct { char (*deep)(short); } inner; union { int (*anonymous)(struct Pair); }; };
struct Digraphs <% char a<:3:>; %>;
int dollar$(int größe, char \u00e9t\u00e9, int (*check)[sizeof été]);

/* Redeclarations, labels and old styles. */
int unprototyped();
int merged(); int merged(double, long); int merged();
int labelled(int) __asm__("other" "_name"); int labelled(int x);
#pragma redefine_extname renamed new_name
void renamed(void);
static int stays_static(int); int stays_static(int a) { return a; }
int old_style(a, b, c, d) float a; char b; struct Pair d; int c; { return b; }
int prototype_first(int, double); int prototype_first(a, b) char a; float b; { return a; }
int empty_definition() { return 0; }
int (*old_returns_pointer(a))(int) short a; { return 0; }
long old_takes_function(callback) int callback(); { return 0; }
__asm__("nop");

/* Where attributes bind. */
struct __attribute__((packed)) A1 { char c; int i; };
struct A2 { char c; int i; } __attribute__((__packed__, aligned(2)));
__attribute__((packed)) struct A3 { char c; int i; };
typedef struct { char c; int i; } A4 __attribute__((packed));
typedef __attribute__((aligned(32))) struct { char c; } A5;
typedef struct { char c; } __attribute__((aligned)) A6;
struct __attribute__((packed)) A7; struct A7 { char c; long l; };
struct A8 { char c; int __attribute__((aligned(16))) a, b; char d; int e __attribute__((packed)), f; char g; char *__attribute__((aligned(32))) p; };
struct A9 { char c; _Alignas(double) char d; _Alignas(0) char e; _Alignas(4) _Alignas(16) char f; A5 g; };
struct A10 { char c; __attribute__((aligned(8))) struct { char d; }; __attribute__((packed)) struct { int e; }; _Alignas(16) union { char f; }; };
struct A11 { char c; int a : 3 __attribute__((aligned(8))); int : 0; char b : 2, : 3, d : 1; long long e : 40 __attribute__((packed)); };
typedef long Lowered __attribute__((aligned(2))); typedef long Lowered;
struct A12 { char c; Lowered l; Lowered m[2]; char flexible[]; };
struct A13 { char c; struct A1 __attribute__((aligned(8))) a; struct { char d; } __attribute__((aligned(4))) e; struct Pair; };
struct __attribute__((packed)) A14; struct __attribute__((aligned(2))) A14 *mentioned; struct A14 { char c; int i; };
typedef int Raised __attribute__((aligned(16))); typedef int Raised __attribute__((aligned(4)));
struct A15 { char c; Raised r; };
enum __attribute__((packed)) Early; enum Early { EARLY }; void early(enum Early);
void attributes(struct A1, struct A2, struct A3, A4, A5, A6, struct A7);
typedef union { int *i; long *l; } Transparent __attribute__((transparent_union));
union NotTransparent { float f; int i; } __attribute__((transparent_union));
union __attribute__((transparent_union)) Narrow { short s; unsigned short u; };
void transparent(Transparent, union NotTransparent, union Narrow);
int __attribute__((cdecl, unused, unheard_of(1, (2)))) ignored(int __attribute__((unused)) a) __attribute__(());
__attribute__((sysv_abi, regparm(2))) void plain_convention(int, int, int);

/* Vectors, matrices and modes. */
typedef float V4 __attribute__((vector_size(4 * sizeof(float))));
typedef __attribute__((vector_size(8))) short V8, *V8Pointer;
typedef float V3 __attribute__((ext_vector_type(3)));
typedef double V256 __attribute__((__vector_size__(32)));
typedef float Matrix __attribute__((matrix_type(2, 3)));
V4 vectors(V8 a, V8Pointer b, V3 c, int __attribute__((vector_size(16))) d, Matrix m, V256 e);
__attribute__((target("avx2"))) V256 with_target(V256 a) { return a; }
#pragma clang attribute push(__attribute__((target("avx"))), apply_to = function)
V256 in_region(V256 a) { return a; }
#pragma clang attribute pop
V256 after_region(V256 a) { return a; }
typedef int M8 __attribute__((mode(QI))); typedef unsigned M16 __attribute__((__mode__(__HI__)));
typedef int MWord __attribute__((mode(word))); typedef unsigned MPointer __attribute__((mode(pointer)));
typedef unsigned M128 __attribute__((mode(TI))); typedef float MDouble __attribute__((mode(DF)));
typedef _Complex float MComplex __attribute__((mode(DC))); typedef float MVector __attribute__((mode(V4SF)));
void modes(M8, M16, MWord, MPointer, M128, MDouble, MComplex, MVector);
struct Atomics { _Atomic char a; _Atomic(struct Later) b; int *_Atomic c; _Complex d; _Complex short e; long double _Complex f; };

/* Enums. */
enum Plain { P1 }; enum Negative { N1 = -129 }; enum Wide { W1 = 1LL << 40 }; enum Mixed { X1 = -1, X2 = 0xffffffff };
enum __attribute__((packed)) Tiny { T1 = 255 }; enum Short { S1 = -1, S2 = 128 } __attribute__((packed));
enum Based : unsigned char { B1 }; enum Opaque : long; enum __attribute__((mode(HI))) Moded { D1 };
enum __attribute__((aligned(8))) Aligned { L1 };
struct Enums { enum Plain a : 2; enum Tiny b; enum Negative : 3; enum Based c; enum Aligned d; enum { INNER = 3 } e; char f[INNER]; };
void enums(enum Plain, enum Negative, enum Wide, enum Mixed, enum Tiny, enum Short, enum Based, enum Opaque, enum Moded);

/* Packing pragmas. */
#define RECORD(name) struct name { char c; long long l; }
#pragma pack(push, 2)
RECORD(K1);
#pragma pack(push, label, 1)
#pragma pack(push)
RECORD(K2);
#pragma pack(4)
struct K3 { char c; RECORD(K4) k; int a __attribute__((aligned(16)));
#pragma pack(1)
    long long l; RECORD(K5) m; };
#pragma pack(pop, label)
RECORD(K6);
#pragma pack(pop)
RECORD(K7);
#define WIDTH 2
#pragma pack(WIDTH)
RECORD(K8);
#pragma pack()
#define PACKED(declaration) _Pragma("pack(push, 1)") declaration; _Pragma("pack(pop)")
#define SAME(text) text
SAME(RECORD(K9); PACKED(RECORD(K10)) RECORD(K11);)
#pragma options align=packed
RECORD(K12);
#pragma options align=reset
RECORD(K13);
#pragma pack(1)
#pragma align 8 (K14)
RECORD(K14);
#pragma options align=reset
RECORD(K15);
_Static_assert(sizeof(struct K10) == 9, "packed");

/* Microsoft's types, as portable headers supply them. */
typedef signed char __int8; typedef short __int16; typedef int __int32; typedef long long __int64;
__int64 portable(__int8, __int16, __int32);
