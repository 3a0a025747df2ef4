// The "Call" box above gives one call's types. The float
// becomes a double, the char an int, and al counts the
// vector registers.

struct point { double x, y; };

int log_at(const char *format, ...);
