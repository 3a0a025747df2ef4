#include "shared.hpp"

template struct Box<long>;

namespace {
struct Local { double weights[4]; };
__attribute__((noinline)) int weigh(Local local) { return local.weights[3]; }
std::string title = "woof";
struct Dog : Animal {
    std::string sound() const override { return title; }
};
}

std::unique_ptr<Animal> adopt(int kind) {
    if (kind > 1) throw std::runtime_error("no such animal");
    return kind ? std::make_unique<Dog>() : std::make_unique<Animal>();
}

int zoo_tickets() { return Box<int>(next_ticket()).value + weigh({{0, 0, 0, 100}}); }
