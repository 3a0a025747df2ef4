// With -mavx in the options above, a 32-byte vector takes
// ymm1. Take the option away, and it goes in memory.

void blend(__m128 narrow, __m256 wide);
