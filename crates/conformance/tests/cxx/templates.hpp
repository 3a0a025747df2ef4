// Class templates: their arguments, their instances' layouts, and their symbols.
namespace t {
template <class T> struct Box { T value; const T &get() const { return value; } Box *next(); };
template <typename T, int N = 2> struct Array { T items[N]; };
template <class A, class B = Box<A>> struct Two { A a; B b; };
template <class T, T V> struct Constant { char bytes[V < 0 ? -V : V]; };
template <bool B, char C, unsigned long long U> struct Values { int i; };
template <class T> union Either { T t; float f; };
template <class T> using Triple = Array<T, 3>;
template <template <class> class Holder, class T> struct Apply { Holder<T> held; };
template <class... T> struct List {};
template <auto V> struct Any { decltype(V) v; };
enum class Axis { x, y };
template <Axis A> struct Along { float f[(int)A + 1]; };

Box<int> simple(Box<float>, Box<Box<double>>, Box<Box<double>> *);
Array<char> defaults(Array<float, 1 + 2>, Array<char, 2>, Two<short>, Two<int, Box<int>>);
void values(Constant<int, -3>, Constant<unsigned char, (8 >> 1)>, Values<true, 'a', ~0ULL>, Any<'c'>, Any<Axis::y>, Along<Axis::y>);
Triple<float> aliases(Either<int>, Apply<Box, long>, Apply<Either, float>, List<>, List<int, List<char>>);
typedef unsigned Count;
void same(Box<Count>, Box<unsigned int>, Box<const Count>, Box<Count &>, Box<void (*)(int)>, Box<int[2]> *);

template <class T> struct Late;
template <class T, class U = int> struct Split;
Late<char> before(Late<short>, Split<char> *);
template <class Renamed> struct Late { Renamed a, b; };
template <class A = long, class B> struct Split { A a; B b; };
void split(Split<>, Split<float>);

template <> struct Box<bool> { unsigned bits : 1; double d; void method(Box); static Box make(); };
void specialised(Box<bool>, Two<bool>);
template <class T> struct Traits { typedef T Wide; static const int count = 1; };
template <> struct Traits<char> { typedef long long Wide; static const int count = 2; };
template <class T> struct Uses { typename Traits<T>::Wide wide[Traits<T>::count]; };
void traits(Uses<char>, Uses<float>, Traits<char>::Wide);

template <class T> struct Partly { T t; };
template <class T> struct Partly<T *> { char c; };
template <class T, int N> struct Partly<Array<T, N>> { char c; };
template <class T, bool Big> struct Chosen { T t; };
template <class T> struct Chosen<T, true> { T *t; };
void primary(Partly<double>, Partly<Box<int>>, Chosen<float, false>, Partly<int *> &, Chosen<int, true> *);

template <class T> struct Outer {
    struct Inner { T t; Inner *next; };
    enum State { idle, busy };
    template <class U> struct Both { T t; U u; };
    using Self = Outer;
    Inner inner;
    State state;
    Outer<char> *other;
    template <class U> Outer(U *, int);
    friend bool operator==(const Outer &, const Outer &) { return true; }
    auto size() const -> decltype(inner.t + 1) { return 0; }
};
void nested(Outer<int>::Inner, Outer<int>::State, Outer<char>::State, Outer<int>::Both<float>, Outer<short>::Self);

typedef double Name;
template <class T> struct HasName { typedef char Name; };
template <class T> struct Dependent : HasName<T> { Name name; typename Dependent::Name own; };
namespace late { template <class T> struct Early { Name name; }; typedef char Name; }
void lookups(Dependent<int>, late::Early<int>);

template <class Derived> struct Counted { int count; Derived &self(); };
struct Node : Counted<Node> { Box<Node *> link; };
template <int N> struct Factorial { static constexpr int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { enum { value = 1 }; };
Node recursive(Array<char, Factorial<3>::value>);
template <class T> struct Owner { T *p; ~Owner() { delete p; } };
template <class T> struct alignas(T) Storage { char bytes[sizeof(T)]; };
Owner<int> owner(Owner<Node>, Storage<double>);

template <int N, bool Small = N < 3, class T = char> struct Compared { T t[Small ? 1 : 2]; };
template <class T> struct Settable { static const int size; };
template <> const int Settable<char>::size = 5;
template <class T> struct Partly<const T> {};
template <class T> struct Hides { template <class U> struct Private; T t; };
template <class T> template <class U> struct Hides<T>::Private<U *> {};
void edges(Compared<2>, Compared<3>, Array<char, Settable<char>::size>, Hides<int>);

template <class T> Box(T) -> Box<T>;
template <class T> Box<T> *Box<T>::next() { return this; }
template <class T> constexpr T pi = T(3.14);
extern template struct Box<long>;
template <class T> void generic(T);
template <> void generic<int>(int);
void after_guide(Box<int> &);
void with_defaults(Two<int, char> two = Two<int, char>(), int after = pi<int>);
}
