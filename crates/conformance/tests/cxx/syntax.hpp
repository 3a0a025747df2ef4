// Declarations of every shape, each of which has to be listed, named and answered as clang does.
namespace outer {
struct Point { double x, y; };
inline namespace v2 { struct Versioned { int i; }; void versioned(Versioned, Point); }
namespace inner::deep { enum class Mode : short { a, b }; Mode mode(Mode, Point *, const Point &, Point &&); }
namespace { struct Hidden { char c; }; inline void hidden(Point) {} }
static inline int internal(int) { return 0; }
extern "C" { long plain(Point); extern "C++" void mangled(int); static inline void quiet(int) {} }
extern "C" void single(int);
void single(int);
}
namespace outer { inline namespace v2 {  void defined_outside(int); }  }
inline void outer::defined_outside(int) {}
extern "C" { struct Befriends { friend void c_friend(int); void method(); }; bool operator!(Befriends); }
void c_friend(int);
constexpr int constant = 1;
void constness(decltype(constant) *);
namespace alias = outer::inner::deep;
using outer::Point;
using Callback = void (*)(Point, int);
void by_alias(alias::Mode, Callback, ::outer::Versioned);
extern "C" int c_function(const char *, ...);
int main();

namespace lookup {
struct X { int i; };
namespace far { struct X { double d; }; struct Y { float f; }; }
namespace near { using namespace far; void sees(Y); struct X { char c[3]; }; void own(X, far::X, lookup::X); }
struct stat { long size; };
int stat(const char *);
struct stat hidden_tag();
void elaborated(struct Later *, enum alias::Mode, class ::outer::Point);
struct Later { int i; };
struct Base { typedef short Size; enum Kind { one = 1, two = Base::one + 1 }; struct Nested { Size s[two]; }; };
struct Derived : Base { Size get(Kind, Nested) const; struct Out; };
struct Derived::Out { Nested nested; void method(Size); };
inline void Derived::Out::method(Size) {}
}

class Widget {
public:
    int id = 0, flags{1};
    static const int capacity = 1 << 2;
    static constexpr unsigned extra{capacity + 1};
    char name[capacity + extra];
    mutable float cache = sizeof(int) < 8 ? 1.f : 2.f;
    unsigned bits : 3 = 1;
    static Widget *instance;
    explicit Widget(int id = 0, const char *name = "a, b)");
    Widget(Point p, bool b = capacity < 3, bool c = capacity > 1) : id{1}, flags(2) { if (b) { } }
    Widget(float) try : id(1) {} catch (...) {}
    ~Widget() noexcept(false);
    int get() const noexcept;
    int get() volatile throw();
    void only() &;
    void only() &&;
    auto trailing(int a) const -> decltype(a);
    static Widget *make(Widget *(*factory)(int), int (&table)[3]);
    void variadic(int...);
    void deleted(double) = delete;
    friend void befriended(Widget &, int);
    friend bool operator==(const Widget &, const Widget &) { return true; }
    friend class Later;
    Widget &operator+=(const Widget &);
    Widget &operator-();
    Widget &operator-(int);
    Widget &operator++();
    Widget &operator++(int);
    int operator()(int, char) const;
    int &operator[](long);
    Widget *operator->();
    int operator->*(int);
    bool operator<(const Widget &) const;
    bool operator>>(int);
    int operator<=>(int) const;
    void operator,(int);
    bool operator not() const;
    explicit operator bool() const;
    operator const char *() const;
    operator Point();
    static void *operator new(decltype(sizeof 0));
    void operator delete[](void *);
    template <class T> T as(T t) const { return T{t}; }
    template <class T, int N = (3 > 2)> struct Member { T t[N]; };
    [[nodiscard, deprecated("no")]] Member<char> member() __attribute__((pure));
    const char *raw() { return R"x(}")x"; }
};
long double operator""_km(long double);
Widget &operator<<(Widget &, int);
Widget &operator*(Widget &);

void pointers(int Widget::*, int (Widget::*)(int) const, void (Widget::*)() &&, int (Widget::*)(int) const, int (*)(int));
void functions(void (*)() noexcept, void (&)(int, ...), const Point (*)(), auto (*)(char) -> int, int(long));
void qualifiers(const volatile int *, int *const *, int *__restrict *, const int, const char (*)[2][3], int (*)[]);
void characters(wchar_t, char8_t, char16_t, char32_t, signed char, unsigned char, char, bool, decltype(nullptr));
void numbers(short, unsigned short, unsigned, long, unsigned long, long long, unsigned long long, long double);
typedef float Vector __attribute__((vector_size(16)));
void vectors(Vector *, const Vector &);
typedef struct { int i; void method(); } Unnamed;
typedef enum { first, second } Choice;
typedef enum { third } Other;
void by_typedef(Unnamed, Choice, Other);
enum Opaque : long long;
enum class Scoped;
void opaque(Opaque, Scoped);
enum Signed { below = first - 1 };
enum class Flags : unsigned char { a = 1, b = a << 1, c = static_cast<unsigned char>(b | a), d = int(c) + 1 };
struct Sized { char a[sizeof('a')], b[(int)Flags::d], c[sizeof(1 < 2)], e[sizeof(Point &)], f[below < 0 ? 2 : 3]; };
Sized sized(Signed, Flags);
typedef int &Reference;
void collapsing(Reference &&, const Reference);
struct __attribute__((abi_tag("b", "a"))) Tagged { int i; };
Tagged tagged();
Tagged tagged(Tagged *);
[[gnu::abi_tag("z")]] Tagged *twice_tagged();
void labelled(int) __asm__("label");
void many(Point *, Widget *, Tagged *, Unnamed *, Sized *, Choice *, Other *, Opaque *, Scoped *, Flags *, Signed *,
    const Point *, const Widget *, const Tagged *, const Unnamed *, const Sized *, const Choice *, const Other *,
    const Opaque *, const Scoped *, const Flags *, const Signed *, const Signed *, const Flags *, const Opaque *);

struct Shape { virtual double area() const = 0; virtual ~Shape(); Shape(int); };
struct Circle final : Shape { Circle(); double area() const override; void RGB(int) const; };
struct Partial : virtual Shape { Partial(char); virtual void DRAW(int) final; };
struct Whole : Partial { Whole(); double area() const noexcept override final; };
struct Sides { virtual void left() = 0; virtual void right() = 0; };
struct Left : virtual Sides { Left(); void left() override; };
struct Right : virtual Sides { void right() override; };
struct Joined : Left, Right { Joined(); };
struct Half : Sides { Half(); void left() override; };
struct Anonymous { union { int i; float f; }; struct { char a, b; } pair; enum { size = 3 } e; };
Anonymous anonymous(Anonymous);

// None of these is listed.
const int limit(3), other = limit + 1;
inline Point origin{0, 0}, *nowhere = nullptr;
constexpr auto lambda = [](int a, int b) { return a < b; };
static_assert(limit == 3 && __is_trivially_copyable(Point), "");
template <class T> concept Small = requires(T t) { t + 1; } && sizeof(T) < 8;
template <class T> requires Small<T> && requires(T t) { -t; } T constrained(T t) { return t; }
void abbreviated(auto x, Small auto y);
consteval int compile_time(int i) { return i; }
void after_all(char (&)[other]);
