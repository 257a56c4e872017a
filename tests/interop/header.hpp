// Functions whose types differ from those that Crow declares them with.
#pragma once
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <pthread.h>

inline std::int64_t wide(std::int64_t n) { return n; }
inline unsigned natural(unsigned n) { return n; }
inline int byte(std::uint8_t n) { return n; }
inline int truth(bool b) { return b; }
inline double real(float x) { return x; }
inline int code(int c) { return c; }
inline int pair(std::uint8_t n, int) { return n; }
inline int pair(std::uint8_t, double) { return -1; }
template <class T> auto doubled(T x, std::uint8_t n) { return x * 2 + n; }
template <class T> int generic(T) { return 1; }
inline int generic(char) { return 2; }
#define NEXT(n) ((n) + 1)

struct Metres {
  Metres(short n) : count(n) {}
  operator int() const { return count; }
  short count;
};
inline int metres(Metres length) { return length.count; }
inline int perhaps(std::optional<short> n) { return *n; }
inline int roomy(const std::optional<long>& n) { return int(*n); }
inline int half_word(short n) { return n; }
#define FORWARD(n) half_word(n)
#define LOW(n) ((unsigned char)(n))
#define BOTH(n) ((n) ? half_word(n) + 1 : 0)
#define TWICE(n) ((n) * 2 + int(sizeof(n)) / 8)

struct Span { int from; double to; };
inline Span stretched(Span span, double by) { return {span.from, span.to + by}; }
inline double ends(const Span& span) { return span.from + span.to; }

inline int kind(const std::string&) { return 1; }
inline int kind(bool) { return 2; }
inline int exact(const char*) { return 1; }
inline int exact(const std::string&) { return 2; }
inline int exact(bool) { return 3; }

enum class Small : std::uint8_t {};
inline Small same(Small small) { return small; }

struct Named { int id = 111; virtual ~Named() {} };
struct Sized { int size = 222; virtual ~Sized() {} };
struct Widget : Named, Sized {};
struct Circle : Named, Sized { Circle() { size = 1; } };
struct Square : Sized { Square() { size = 4; } };
inline const Widget* widget() { static Widget one; return &one; }
inline void find(Widget** found) { *found = const_cast<Widget*>(widget()); }
inline Sized* as_sized() { return const_cast<Widget*>(widget()); }
inline Circle* circle() { static Circle one; return &one; }
inline Square* square() { static Square one; return &one; }
inline int area(Sized* sized) { return sized->size; }
inline int id_of(const Named* named) { return named->id; }
struct Parts { static int size(const Sized* sized) noexcept { return sized->size; } };
inline int apply(int (*f)(int, const char*)) { return f(20, "ab"); }

inline int risky() { throw std::runtime_error("disk on fire"); }
inline int odd() { throw 7; }
inline void leave() { pthread_exit(nullptr); }
