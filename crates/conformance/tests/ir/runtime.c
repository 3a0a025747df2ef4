// What a program needs to run with no C library, on Linux or under Node.
typedef __SIZE_TYPE__ size_t;
int main(void);

#ifdef __wasm__
__attribute__((import_name("write"))) void write_out(const char *text, size_t size);
void _start(void) { main(); }
#else
#define REGISTER(name, value) register long name __asm__(#name) = value
static void system_call(int is_exit, long a, long b, long c) {
#if __x86_64__
  long n = is_exit ? 60 : 1;
  __asm__ volatile("syscall" : "+a"(n) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
#elif __i386__
  long n = is_exit ? 1 : 4;
  __asm__ volatile("int $0x80" : "+a"(n) : "b"(a), "c"(b), "d"(c) : "memory");
#elif __aarch64__
  REGISTER(x8, is_exit ? 93 : 64); REGISTER(x0, a); REGISTER(x1, b); REGISTER(x2, c);
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
#elif __arm__
  REGISTER(r7, is_exit ? 1 : 4); REGISTER(r0, a); REGISTER(r1, b); REGISTER(r2, c);
  __asm__ volatile("svc 0" : "+r"(r0) : "r"(r7), "r"(r1), "r"(r2) : "memory");
#elif __riscv
  REGISTER(a7, is_exit ? 93 : 64); REGISTER(a0, a); REGISTER(a1, b); REGISTER(a2, c);
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
#elif __loongarch__
  REGISTER(a7, is_exit ? 93 : 64); REGISTER(a0, a); REGISTER(a1, b); REGISTER(a2, c);
  __asm__ volatile("syscall 0" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
#elif __powerpc64__
  REGISTER(r0, is_exit ? 1 : 4); REGISTER(r3, a); REGISTER(r4, b); REGISTER(r5, c);
  __asm__ volatile("sc" : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5) : : "cr0", "memory");
#elif __s390x__
  REGISTER(r1, is_exit ? 1 : 4); REGISTER(r2, a); REGISTER(r3, b); REGISTER(r4, c);
  __asm__ volatile("svc 0" : "+r"(r2) : "r"(r1), "r"(r3), "r"(r4) : "memory");
#endif
}

__attribute__((noinline)) static void write_out(const char *text, size_t size) {
  system_call(0, 1, (long)text, size);
}

#if __x86_64__ || __i386__
__attribute__((force_align_arg_pointer))
#endif
void start(void) { system_call(1, main(), 0, 0); }

// Linux leaves no room above the stack pointer for the registers that IBM Z saves there.
#if __s390x__
__asm__(".globl _start\n_start: aghi %r15, -160\nbrasl %r14, start");
#else
void _start(void) __attribute__((alias("start")));
#endif
#endif

void say(const char *text) {
  size_t size = 0;
  while (text[size]) size++;
  write_out(text, size);
}

void trace(unsigned long long number) {
  char line[17];
  for (int i = 0; i < 16; i++) line[i] = "0123456789abcdef"[number >> (60 - 4 * i) & 15];
  line[16] = '\n';
  write_out(line, sizeof line);
}

void *memmove(void *to, const void *from, size_t size) {
  char *a = to;
  const char *b = from;
  for (size_t i = 0; i < size; i++) a[a < b ? i : size - 1 - i] = b[a < b ? i : size - 1 - i];
  return to;
}
void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }
void *memset(void *to, int byte, size_t size) {
  while (size--) ((char *)to)[size] = byte;
  return to;
}

// One thread runs, and clang lets no function be defined under these names.
void atomic_load(size_t, void *, void *, int) __asm__("__atomic_load");
void atomic_load(size_t size, void *from, void *to, int order) { memmove(to, from, size); }
void atomic_store(size_t, void *, void *, int) __asm__("__atomic_store");
void atomic_store(size_t size, void *to, void *from, int order) { memmove(to, from, size); }

// Nothing is thrown.
void *__cxa_begin_catch(void *exception) { return exception; }
void __cxa_end_catch(void) {}
int __gxx_personality_v0(...) { return 0; }

// LLVM may move a 16-bit float by way of `float`. Each pair of these is the identity.
#if __x86_64__ || (__i386__ && __SSE2__) || __riscv || __loongarch__ || __s390x__
typedef _Float16 Half;
#else
typedef unsigned short Half;
#endif
union Bits { float whole; Half halves[2]; };
enum { HIGH = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };
float __extendhfsf2(Half half) { union Bits bits = { 0 }; bits.halves[HIGH] = half; return bits.whole; }
Half __truncsfhf2(float whole) { return (union Bits){ whole }.halves[HIGH]; }
Half __truncsfbf2(float whole) { return (union Bits){ whole }.halves[HIGH]; }

#if __arm__
#define BASE __attribute__((pcs("aapcs")))
BASE float __aeabi_h2f(Half half) { return __extendhfsf2(half); }
BASE Half __aeabi_f2h(float whole) { return __truncsfhf2(whole); }
#define EACH_ALIGNMENT(F) F() F(4) F(8)
#define MEMORY(n) \
  BASE void __aeabi_memcpy##n(void *to, void *from, size_t size) { memmove(to, from, size); } \
  BASE void __aeabi_memmove##n(void *to, void *from, size_t size) { memmove(to, from, size); } \
  BASE void __aeabi_memclr##n(void *to, size_t size) { memset(to, 0, size); }
EACH_ALIGNMENT(MEMORY)
// The quotient, with the remainder in the high half.
BASE unsigned long long __aeabi_uidivmod(unsigned number, unsigned divisor) {
  unsigned quotient = 0;
  for (; number >= divisor; number -= divisor) quotient++;
  return (unsigned long long)number << 32 | quotient;
}
BASE unsigned __aeabi_uidiv(unsigned number, unsigned divisor) { return __aeabi_uidivmod(number, divisor); }
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
#endif
