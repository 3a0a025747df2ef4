// Element types for the library's templates, and the library's types that are only named.
#include <any>
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <complex>
#include <condition_variable>
#include <cstdio>
#include <ctime>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <fstream>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <sstream>
#include <stack>
#include <string>
#include <thread>
#include <tuple>
#include <typeindex>
#include <unordered_map>
#include <unordered_set>
#include <valarray>
#include <variant>
#include <vector>

enum class Color : unsigned char { red };
struct Small { short a; char b; void operator()(void *) const; };
struct Floats { float x, y; };
struct Mixed { double d; int i; };
struct Empty { void operator()(void *) const; };
struct Final final { void operator()(void *) const; };
struct Closer { using pointer = long *; void operator()(long *) const; };
struct Big { long a, b, c; void operator()(void *) const; };
struct alignas(32) Aligned { int i; };
struct Destroyed { int i; ~Destroyed(); };
struct Copied { int i; Copied(const Copied &); };
struct MoveOnly { int i; MoveOnly(MoveOnly &&) = default; };
struct Pinned { int i; Pinned(const Pinned &) = delete; };
struct [[clang::trivial_abi]] TrivialAbi { int i; ~TrivialAbi(); };
struct Assigned { int i; Assigned &operator=(const Assigned &); };
struct Forwards { int i; template <class T> Forwards(T &&); };

void containers(std::map<std::string, int> &, std::multimap<int, int> *, std::set<long> &, std::multiset<char> &);
void hashed(std::unordered_map<int, std::string> &, std::unordered_set<int> &, std::unordered_multimap<int, int> &);
void sequences(std::list<int> &, std::deque<int> &, std::forward_list<int> &, std::queue<int> &, std::stack<int> &);
void streams(std::ostream &, std::istream &, std::iostream &, std::wostream &, std::ios &, std::ios_base &, std::streambuf *);
void files(std::ifstream &, std::ofstream &, std::fstream &, std::filebuf &, const std::filesystem::path &, std::FILE *);
void strings(std::stringstream &, std::ostringstream &, std::istringstream &, std::stringbuf &, const std::locale &);
void wrappers(const std::function<int(char, std::string)> &, std::tuple<int, char> &, std::tuple<> &, std::variant<int, long> &, std::any &);
void threads(std::mutex &, std::unique_lock<std::recursive_mutex> &, std::thread &, std::condition_variable &, std::atomic<int> &);
void errors(const std::exception &, std::runtime_error &, std::exception_ptr &, std::error_code &, std::bad_alloc &, const std::nothrow_t &);
void times(std::chrono::seconds &, std::chrono::milliseconds &, std::chrono::nanoseconds &, std::chrono::duration<double> &, std::tm *, std::time_t);
void others(const std::type_info &, std::type_index &, std::bitset<9> &, std::valarray<float> &, std::reference_wrapper<int> &, std::align_val_t);
#ifdef __GLIBCXX__
std::auto_ptr<int> deprecated(std::auto_ptr<int>);
#endif
std::list<int> &tagged_result();
std::filesystem::path *tagged_path();
std::vector<std::string> tagged_argument(int);
std::string tag_in_parameter(const std::string &);
struct Converts { operator std::string() const; std::string name() const; static std::wstring wide(); };
enum Limits { least = std::numeric_limits<short>::min(), most = std::numeric_limits<unsigned>::max() };
std::underlying_type_t<Limits> traits(std::conditional<sizeof(int) == 4, char, long>::type, std::true_type);
namespace std { template <> struct hash<Small> { size_t operator()(const Small &) const; }; }
namespace user { using namespace std; using std::size_t; size_t length(string, vector<uint8_t>); }
