#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct View {
  const std::vector<int>& all;
  View(const std::vector<int>& all) : all(all) {}
  int first() const { return all[0]; }
};
struct Row {
  const long* cells;
  Row(std::initializer_list<long> list) : cells(std::data(list)) {}
  long last() const { return cells[1]; }
};
inline Row same_row(Row row) { return row; }
inline const Row& that_row(const Row& row) { return row; }

struct Loud {
  long value;
  Loud(const long& value) : value(value) {}
  ~Loud() { value = 0; }
};
inline const Loud& loudest(const Loud& a, const Loud& b) { return a.value < b.value ? b : a; }
inline const double& that_number(const double& number) { return number; }
inline std::vector<std::string_view> views(std::vector<std::string_view> all) { return all; }
inline std::vector<std::string> words() { return {std::string(20, 'w')}; }
inline std::string both(std::function<std::string_view(int)> name) {
  const std::string_view first = name(20), second = name(21);
  return std::string(first.substr(18)) + std::string(second.substr(18));
}

namespace usual {
struct Base {
  virtual ~Base() = default;
  virtual int kind() const { return 1; }
};
struct Derived : Base {
  int kind() const override { return 2; }
};
inline std::string greeting() { return std::string(20, 'g'); }
inline const std::string fixed = "fixed";
template <class T>
struct Table {
  static constexpr int width = 3;
  const T& get(int, const T& fallback = T(width, 'x')) const { return fallback; }
};
inline const Loud& level(int = 1, const Loud& loud = 7, int = 2) { return loud; }
inline const Base& base(const Base& it = Derived()) { return it; }
inline const char* text(const std::string& it = greeting() + "$\"") { return it.c_str(); }
inline const double* number(const double& it = 2) { return &it; }
inline bool is_fixed(const std::string& it = fixed) { return &it == &fixed; }
inline Row row(std::initializer_list<long> list = {1, 2}) { return list; }
inline View view(View it = std::vector<int>{4, 5}) { return it; }
using Pairs = std::vector<std::pair<std::string, int>>;
inline const Pairs& pairs(const Pairs& all = {{"a", 1}, {"b", 2}}, std::function<void()> = [] {}) { return all; }
struct Guard {
  static inline int open = 0;
  Guard() { open++; }
  ~Guard() { open--; }
};
inline int guarded(const Guard& = {}) { return Guard::open; }
struct Sized {
  const std::vector<int>& all;
  explicit Sized(const std::vector<int>& all = std::vector<int>(6)) : all(all) {}
};
}  // namespace usual

struct Listener {
  virtual ~Listener() = default;
  virtual void hear(int) = 0;
};
struct Bell {
  std::vector<Listener*> all;
  void add(Listener& listener) { all.push_back(&listener); }
  bool has(Listener& listener) const { return all[0] == &listener; }
  void ring(int times) {
    for (Listener* listener : all) listener->hear(times);
  }
};

struct Options {
  std::string* target = nullptr;
  void bind(std::string& text) { target = &text; }
  void parse() { *target += "+parsed"; }
  void mark(std::size_t at) { (*target)[at] = '!'; }
  char at(std::size_t at) const { return (*target)[at]; }
};

struct Fixed {
  const int id;
  int& count;
  std::string name;
  int rest = 7;
};
struct Corner { int x, y; };
#define ORIGIN {0, 0}
#define DIAGONAL(n) {n, n}
