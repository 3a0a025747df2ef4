// A unique_ptr is one pointer, and still travels through memory.
#include <memory>
#include <string_view>

struct Widget;

void adopt(Widget *raw, std::unique_ptr<Widget> owned, std::string_view name);
