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
