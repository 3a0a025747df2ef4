#pragma comment(lib, "shared")

struct Guard {
    Guard();
    Guard(const Guard &);
    virtual ~Guard() {}
};
int take(Guard guard, const char *name);
inline int seed = take(Guard(), "seed");
static Guard own;

template <int N> int use() {
    static int calls = take(own, "calls");
    try {
        return take(Guard(), "use") + seed + N;
    } catch (const Guard &) {
        return calls;
    }
}
