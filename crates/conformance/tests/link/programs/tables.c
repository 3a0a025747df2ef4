#include <stdio.h>

__asm__(".text\n.globl from_assembly\nfrom_assembly: movl $42, %eax\nret");

int primes[] = {2, 3, 5, 7};
int buffer[16];
__attribute__((weak)) int level = 3;
__attribute__((visibility("hidden"))) const char *greeting(void) { return "strong"; }
int old_style(int a, double b) { return a * b; }

int helper(int n) { return n * n; }
int short_name(int) __attribute__((alias("helper")));
static int fallback(void) { return 6; }
int weak_twin(void) __attribute__((weak, alias("fallback")));
static void *choose(void) { return fallback; }
int chosen(void) __attribute__((ifunc("choose")));
__attribute__((destructor)) static void finish(void) { puts("done"); }

int dispatch(int n) {
    static void *labels[] = {&&zero, &&one};
    goto *labels[n];
zero:
    return 100;
one:
    return 101;
}
