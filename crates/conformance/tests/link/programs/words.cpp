#include "shared.hpp"

static std::vector<Box<int>> spare(2, Box<int>(0));

std::vector<std::string> split(const std::string &text) {
    std::vector<std::string> words(1);
    for (char c : text) c == ' ' ? words.push_back("") : words.back().push_back(c);
    last_word = words.back();
    return words;
}
