#pragma once
#include <memory>
#include <vector>

class Vault {
  struct Key {
    int teeth;
  };

 public:
  Key cut(int teeth) const { return {teeth}; }
  std::vector<Key> ring() const { return {{1}, {2}}; }
  int open(Key key) const { return key.teeth; }
};

template <class T>
auto adder(T amount) { return [amount](T n) { return n + amount; }; }

namespace {
struct Local {
  double weight = 1.5;
};
}  // namespace

struct Outer {
  struct { int x, y; } corner;
  union { int whole; float real; };
  long long wide;
  const char* names[2];
};

struct alignas(32) Wide { double lanes[4]; };
inline bool is_aligned(const Wide& wide) { return reinterpret_cast<unsigned long>(&wide) % 32 == 0; }
inline void set(long long* out, const char** name) { *out = 7, *name = "seven"; }

struct Holder { std::vector<std::unique_ptr<int>> items; };
