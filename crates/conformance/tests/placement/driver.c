// Runs each trial in three stages, and writes the machine's state after each one.
//
// No stage returns: it ends in the stub `dump`, which pushes the registers and calls `dumped`. So
// the code under test may follow any convention, and nothing has to be preserved for it.

typedef void Code(void);
typedef unsigned char Byte;

// `launch` calls `callee` on a new stack and then dumps. `through` does so on the caller's stack.
void launch(Byte *stack);
long system_call(long first, const void *second, long third, long number);

// What the subject sees. Value 0 is the result, and the arguments follow.
Code *spy, *callee;
_Alignas(VALUE_SIZE) Byte given[VALUES][VALUE_SIZE], masks[VALUES][VALUE_SIZE];

#define TRIAL(name, dump, through, values) Code masks_##name, call_##name, dump, through;
#include "trials.h"
#undef TRIAL
#define TRIAL(name, dump, through, values) {masks_##name, call_##name, dump, through, values},
static const struct trial {
  Code *masks, *call, *dump, *through;
  int values;
} trials[] = {
#include "trials.h"
};

enum { STACK_SIZE = 1 << 20, HEADROOM = 512 };
static _Alignas(4096) Byte stack[STACK_SIZE];
static unsigned turn, seed;

static void put(const void *bytes, long size) {
  for (long done = 0; done < size;) done += system_call(1, (const Byte *)bytes + done, size - done, WRITE);
}

// The two bits below a byte's highest differ, so no float is a NaN or a denormal, which a trip
// through a wider register would change.
static Byte random_byte(void) {
  seed = seed * 1664525 + 1013904223;
  Byte byte = seed >> 24 & 0xbf;
  return byte | (~byte & 0x20) << 1;
}

static void next(void) {
  const struct trial *trial = &trials[turn / 3];
  if (turn / 3 == sizeof trials / sizeof *trials) system_call(0, 0, 0, EXIT);
  int size = trial->values * VALUE_SIZE;
  Byte *mask = (Byte *)masks, *value = (Byte *)given;
  switch (turn++ % 3) {
  case 0:
    for (int at = 0; at < size; at++) mask[at] = 0;
    callee = trial->masks;
    break;
  case 1:
    for (int at = 0; at < size; at++) value[at] = mask[at] ? random_byte() & mask[at] : 0;
    put(masks, size);
    put(given, size);
    callee = trial->call, spy = trial->dump;
    break;
  case 2:
    callee = trial->call, spy = trial->through;
  }
  launch(stack + STACK_SIZE - HEADROOM);
}

// `frame` holds the registers, and the caller's stack follows them.
void dumped(Byte *frame) {
  if (turn % 3 != 1) {
    unsigned header[] = {(unsigned long)frame, stack + STACK_SIZE - frame};
    put(header, sizeof header);
    put(frame, header[1]);
  }
  next();
}

void _start(void) { next(); }
