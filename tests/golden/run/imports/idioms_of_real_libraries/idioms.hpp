#pragma once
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
