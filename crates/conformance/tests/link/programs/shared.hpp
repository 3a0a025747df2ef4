#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Animal {
    virtual ~Animal() = default;
    virtual std::string sound() const { return "..."; }
};

template <class T> struct Box {
    Box(T value) : value(value) { ++made; }
    virtual ~Box() {}
    T value;
    static int made;
};
template <class T> int Box<T>::made = 0;
extern template struct Box<long>;

inline int next_ticket() {
    static int ticket = std::string("four").size();
    return ticket++;
}
inline int first_ticket = next_ticket();
inline thread_local std::string last_word = "none";
template <int (*F)()> int through() { return F(); }

std::unique_ptr<Animal> adopt(int kind);
std::vector<std::string> split(const std::string &text);
int zoo_tickets();
