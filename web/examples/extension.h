// The caller widens narrow integers to 32 bits, and code
// from clang relies on it. The upper 32 bits are
// undefined.

void set_gain(bool enabled, int8_t trim, uint16_t channel);
