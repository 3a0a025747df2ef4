// Members of a union overlap, and all of them have a say.

union number {
    double value;
    struct {
        uint64_t fraction : 52;
        uint64_t exponent : 11;
        uint64_t sign : 1;
    } bits;
    float halves[2];
};

struct tagged {
    union number n;
    unsigned kind : 3, length : 13;
};

void print(struct tagged t);
