// Runs each function as a callee and as a caller, and writes one `struct trial` for it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES = 24, VALUE_SIZE = 512 };

struct state {
  unsigned long integer[8];
  unsigned char vector[8][64];
  unsigned char x87[2][32];
  unsigned char stack[4096];
} going_in, coming_out, spied;

// Value 0 is the result, and the arguments follow.
_Alignas(512) unsigned char given[VALUES][VALUE_SIZE], seen[VALUES][VALUE_SIZE],
    masks[VALUES][VALUE_SIZE], ones[VALUE_SIZE];

void enter(void (*function)(void));

static void trial(void (*mask)(void), void (*callee)(void), void (*caller)(void), int has_sret) {
  memset(masks, 0, sizeof masks);
  memset(seen, 0, sizeof seen);
  enter(mask);
  // With bit 6 clear no float is a NaN, which a trip through st0 would change.
  for (int value = 0; value < VALUES; value++)
    for (int at = 0; at < VALUE_SIZE; at++) given[value][at] = rand() & 0xbf & masks[value][at];
  for (size_t at = 0; at < sizeof going_in; at++) ((unsigned char *)&going_in)[at] = rand() & 0xbf;
  if (has_sret) going_in.integer[0] = (unsigned long)seen[0];

  enter(callee);
  fwrite(&going_in, sizeof going_in, 1, stdout);
  fwrite(&coming_out, sizeof coming_out, 1, stdout);
  enter(caller);
  fwrite(&spied, sizeof spied, 1, stdout);
  fwrite(given, sizeof given, 1, stdout);
  fwrite(seen, sizeof seen, 1, stdout);
  fwrite(masks, sizeof masks, 1, stdout);
}

#define TRIAL(name, has_sret) \
  void masks_##name(void), name(void), call_##name(void); \
  trial(masks_##name, name, call_##name, has_sret);

int main(void) {
  memset(ones, 0xff, sizeof ones);
  if (!freopen("trials.bin", "wb", stdout)) return 1;
#include "trials.h"
  return 0;
}
