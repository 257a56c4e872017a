#pragma once
#include <functional>
#include <ostream>
#include <string>

// Points into itself, and counts how many there are.
class Counted {
  int number;
  const Counted* home = this;

 public:
  static inline int alive = 0, copies = 0;
  explicit Counted(int number = 0) : number(number) { alive++; }
  Counted(const Counted& other) : number(other.get()) { alive++, copies++; }
  Counted& operator=(const Counted& other) { return number = other.get(), *this; }
  ~Counted() { alive--; }
  int get() const { return home == this ? number : -999; }
  int add(int more) { return number += more; }
  bool operator==(const Counted& other) const { return number == other.number; }
  bool operator<(const Counted& other) const { return number < other.number; }
};

inline std::ostream& operator<<(std::ostream& out, const Counted& it) { return out << '#' << it.get(); }

template <>
struct std::hash<Counted> {
  std::size_t operator()(const Counted& it) const { return std::size_t(it.get()); }
};
