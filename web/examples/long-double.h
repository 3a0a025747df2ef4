// The x87 registers carry results only, wrapped or not.

struct precise { long double value; };

struct precise round_to(struct precise p, int digits);
