// What makes a class non-trivial for the purposes of calls. The functions have C linkage, so that
// they can be compared on Microsoft's targets too.
#define PASS(T) extern "C" T pass_##T(T, int); static_assert(sizeof(T) > 0);
#define CLASS(T, ...) struct T { int i; __VA_ARGS__ }; PASS(T) \
    struct Holds##T { T member; }; PASS(Holds##T) \
    struct Derives##T : T { char c; }; PASS(Derives##T) \
    struct Constant##T { const T member; }; PASS(Constant##T) \
    struct Mutable##T { mutable T member[1]; }; PASS(Mutable##T) \
    union Variant##T { T member; }; PASS(Variant##T) \
    struct [[clang::trivial_abi]] Relocated##T { T member; ~Relocated##T(); }; PASS(Relocated##T) \
    struct [[clang::trivial_abi]] Marked##T { T member; }; PASS(Marked##T) \
    struct HoldsMarked##T { Marked##T member; }; PASS(HoldsMarked##T) \
    struct [[clang::trivial_abi]] OnBase##T : T {}; PASS(OnBase##T) \
    struct Beyond##T : OnBase##T {}; PASS(Beyond##T)

CLASS(Plain)
CLASS(Constructed, Constructed(); Constructed(int);)
CLASS(Initialized, char c = 1;)
CLASS(Private, private: char c;)
CLASS(Destructor, ~Destructor();)
CLASS(Wide, long long a; ~Wide();)
CLASS(Wider, long long a, b; ~Wider();)
CLASS(DefaultDestructor, char c; ~DefaultDestructor() = default;)
CLASS(Copy, Copy(const Copy &);)
CLASS(CopyWithDefault, CopyWithDefault(const CopyWithDefault &, int = 0);)
CLASS(NoCopy, NoCopy(const NoCopy &, int);)
CLASS(DefaultCopy, DefaultCopy(const DefaultCopy &) = default;)
CLASS(GreedyCopy, GreedyCopy(GreedyCopy &) = default;)
CLASS(TwoCopies, TwoCopies(const TwoCopies &) = default; TwoCopies(TwoCopies &);)
CLASS(ConstCopy, ConstCopy(const ConstCopy &); ConstCopy(ConstCopy &) = default;)
CLASS(DeletedCopy, DeletedCopy(const DeletedCopy &) = delete;)
CLASS(PrivateCopy, private: PrivateCopy(const PrivateCopy &) = default;)
CLASS(ProtectedCopy, protected: ProtectedCopy(const ProtectedCopy &) = default;)
CLASS(FriendlyCopy, friend struct HoldsFriendlyCopy; private: FriendlyCopy(const FriendlyCopy &) = default;)
CLASS(Move, Move(Move &&);)
CLASS(DefaultMove, DefaultMove(DefaultMove &&) = default;)
CLASS(CopyAndMove, CopyAndMove(const CopyAndMove &) = default; CopyAndMove(CopyAndMove &&);)
CLASS(DeletedMove, DeletedMove(const DeletedMove &) = default; DeletedMove(DeletedMove &&) = delete;)
CLASS(Assignment, char c; Assignment &operator=(const Assignment &);)
CLASS(ByValue, ByValue &operator=(ByValue);)
CLASS(NoAssignment, void operator=(const NoAssignment &) = delete;)
CLASS(MoveAssignment, MoveAssignment &operator=(MoveAssignment &&);)
CLASS(Virtual, virtual void f();)
CLASS(VirtualDestructor, virtual ~VirtualDestructor() = default;)
CLASS(CopiedVirtual, CopiedVirtual(const CopiedVirtual &) = default; virtual ~CopiedVirtual();)
CLASS(LvalueReference, int &r;)
CLASS(RvalueReference, int &&r;)
CLASS(Forwarding, template <class T> Forwarding(T &&);)
CLASS(ForwardingOnly, template <class T> ForwardingOnly(T &&); ~ForwardingOnly() = default;)
CLASS(Converting, template <class T> Converting(const T &);)
CLASS(OnlyConverting, OnlyConverting(OnlyConverting &) = default; template <class T> OnlyConverting(const T &);)
struct OutOfLine { int i; ~OutOfLine(); };
inline OutOfLine::~OutOfLine() = default;
PASS(OutOfLine)
struct [[clang::trivial_abi]] Handle { int *p; Handle(Handle &&); ~Handle(); };
struct __attribute__((trivial_abi)) Immovable { int *p; Immovable(Immovable &&) = delete; };
struct HoldsHandle { Handle handle; };
union VariantHandle { Handle handle; };
struct VirtualBase : virtual Plain {};
struct Nothing {};
struct OnNothing : Nothing { float f; };
struct WithNothing { Nothing nothing; float f; };
PASS(Handle) PASS(Immovable) PASS(HoldsHandle) PASS(VirtualBase) PASS(Nothing) PASS(OnNothing) PASS(WithNothing)
template <class T> struct [[clang::trivial_abi]] Unfit { Destructor d; T t; };
template <class T> struct [[clang::trivial_abi]] Fit { T t; };
template <class T> struct [[clang::trivial_abi]] FitBase : T {};
typedef Unfit<int> UnfitInstance;
typedef Fit<Destructor> FitInstance;
typedef FitBase<Destructor> FitBaseInstance;
struct Uncopied { Uncopied &operator=(Uncopied &&); ~Uncopied(); };
struct Middle : virtual Uncopied { char c; Middle(const Middle &); };
struct [[clang::trivial_abi]] Indirectly : Middle {};
struct MovesOnly { MovesOnly &operator=(MovesOnly &&); };
struct Padded { long long m; MovesOnly a; };
struct InPadding : Padded { char c; };
PASS(UnfitInstance) PASS(FitInstance) PASS(FitBaseInstance) PASS(Indirectly) PASS(InPadding)
struct alignas(16) Early { Early() = default; int i; char c; };
struct AfterEarly : Early { char d; };
PASS(AfterEarly)

// Only a `mutable` class of its own makes clang declare the copy while `trivial_abi` still holds.
#define ASSIGNED(T, ...) struct [[clang::trivial_abi]] T { __VA_ARGS__ T &operator=(const T &); }; PASS(T)
ASSIGNED(OwnMutable, mutable HoldsCopy member;)
ASSIGNED(DeepMutable, MutableCopy member;)
ASSIGNED(MutableScalar, HoldsCopy member; mutable int i;)
