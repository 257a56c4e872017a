#pragma once
#include <memory>
#include <string>
#include <vector>

namespace geo {
struct Point {
  Point(int x, int y) : x(x), y(y) {}
  int x, y;
};
enum class Unit : short { metre = 1, foot = 3 };
struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};
struct Counted {
  static inline int alive = 0;
  std::string name;
  explicit Counted(std::string name) : name(std::move(name)) { ++alive; }
  Counted(const Counted& other) : name(other.name) { ++alive; }
  Counted& operator=(const Counted&) = default;
  ~Counted() { --alive; }
};
struct Fixed {
  Fixed() = default;
  Fixed(Fixed&&) = delete;
  ~Fixed() {}
};
}  // namespace geo
