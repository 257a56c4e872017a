#pragma once
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <tuple>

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

struct Fragile {
  Fragile() = default;
  Fragile(const Fragile&) { throw 1; }
};
inline std::optional<std::tuple<std::string, Counted, Fragile>> half_made() {
  return std::optional<std::tuple<std::string, Counted, Fragile>>(std::in_place);
}
inline void call_half(std::function<void(const std::string&, const std::optional<Counted>&, const std::optional<Fragile>&)> call) {
  call("text", Counted(), std::optional<Fragile>(std::in_place));
}
