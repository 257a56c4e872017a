#pragma once
#include <cstdarg>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// As `fmt::arg` does.
template <class T> struct Named { const T& value; };
template <class T> Named<T> named(const T& value) { return {value}; }
template <class A, class B> double sum(Named<A> a, Named<B> b) { return a.value + b.value; }

// As `YAML::Node` does.
template <class T> struct Convert;
template <> struct Convert<std::string> { static int length(const std::string& key) { return int(key.size()); } };
struct Node { template <class Key> int operator[](const Key& key) const { return Convert<Key>::length(key); } };

// As `glm::vec` does.
template <class T> struct Vec { T x; };
template <class T> Vec<T> operator*(Vec<T> v, T by) { return {v.x * by}; }

// As GMP does.
struct Number { int value; };
inline void multiply(Number* product, const Number* a, const Number* b) { product->value = a->value * b->value; }

struct Bird {
  virtual std::string_view name() const = 0;
  virtual const char* call() const = 0;
};
inline std::string introduce(const Bird& bird) { return std::string(bird.name()) + bird.call(); }
inline std::string& same(std::string& text) { return text; }
inline int or_zero(std::optional<int> number) { return number.value_or(0); }

// As `epoll_event` is.
struct __attribute__((packed)) Packed { char tag; int count; };

// As RapidJSON and Lua do.
struct Key {
  template <std::size_t size> Key(const char (&)[size]) : length(size - 1) {}
  std::size_t length;
};
inline const std::string& longer(Key, const std::string& text) { return text; }
#define LENGTH(literal) (sizeof("" literal) - 1)

// As LevelDB does.
struct Aviary { const Bird* resident; };
inline std::string visit(Bird* bird) { return bird->call(); }

// As muparser and libcurl do.
inline double call_one(double (*function)(double)) { return function(2); }
template <class F> double define(F function) { return call_one(+function); }
inline int set_option(int value, ...) {
  va_list rest;
  va_start(rest, value);
  value = va_arg(rest, int (*)(int))(value);
  va_end(rest);
  return value;
}

// As Zstandard and Jansson do.
struct Report { const void* data; char text[8] = "fine"; };

// As GLib and Boost.Log do.
#define NEW(type) (new type())
#define LEVEL(name) level_##name
constexpr int level_info = 2, level_3 = 30;

// As Z3 and Boost.Tribool do.
struct Formula {
  std::string text;
  explicit operator bool() const { return true; }
};
inline Formula operator!(const Formula& a) { return {"not " + a.text}; }
inline Formula operator&&(const Formula& a, const Formula& b) { return {a.text + " and " + b.text}; }
inline Formula operator||(bool, const Formula& b) { return {"else " + b.text}; }

// As `luaL_Reg` is.
struct Entry { int (*func)(int); };
