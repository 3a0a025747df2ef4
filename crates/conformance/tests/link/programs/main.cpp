#include "shared.hpp"

namespace {
struct Local { char bytes[24]; };
__attribute__((noinline)) int weigh(Local local) { return local.bytes[0]; }
std::string title = "main";
}

int main() {
    std::printf("%s %d %d\n", title.c_str(), first_ticket, weigh({{8}}));
    std::printf("%s %s\n", adopt(0)->sound().c_str(), adopt(1)->sound().c_str());
    try {
        adopt(2);
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
    std::vector<std::string> words = split("one two three");
    std::printf("%zu %s\n", words.size(), last_word.c_str());
    Box<int> small(1);
    Box<long> large(2);
    int ticket = zoo_tickets();
    std::printf("%d %d %d %d\n", ticket, through<next_ticket>(), Box<int>::made, Box<long>::made);
}
