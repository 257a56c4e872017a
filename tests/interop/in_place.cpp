#include "library.hpp"
#include "check.hpp"

using namespace grid;
using Ints = std::vector<int>;

int main() {
  Ints xs{3, 1, 2};
  std::array<int, 2> array{};
  int raw[4] = {};
  set(xs, 0, 4), set(array, 1, 5), set(raw, 3, 6), set({raw + 1, 2}, 0, 7);
  CHECK(xs == Ints{4, 1, 2} && array[1] == 5 && raw[3] == 6 && raw[1] == 7);
  CHECK(panic_of([] { set({nullptr, 0}, 0, 1); }).find("index out of bounds") == 0);
  const auto own = reinterpret_cast<std::size_t>(xs.data());
  CHECK(address(xs) == own && Filter::create().process(xs) == own);
  CHECK(busy(xs, [&](crow::Span<int> seen) { CHECK(seen.data() == xs.data()); }) == own && xs == Ints{1007, 3, 1});
  CHECK(message_of<std::domain_error>([&] { busy(xs, [](auto) { throw std::domain_error("no"); }); }) == "no");
  CHECK(xs == Ints{2007, 4, 1});

  xs = {1, 2, 3};
  CHECK(smooth(xs) == 14 && xs == Ints{1, 3, 5} && before(xs) == Ints{1, 3, 5} && xs[0] == 0);
  save(xs), xs[1] = 9;
  CHECK(last_saved() == Ints{1, 3, 5} && xs[0] == 1);
  add_reversed(xs, xs);
  CHECK(xs == Ints{6, 18, 6});
  cross({raw, 1}, {raw + 1, 3});
  CHECK(raw[0] == 7 && panic_of([&] { cross({raw, 2}, {raw + 1, 3}); }).find("overlap") != std::string::npos);
  CHECK(panic_of([&] { cross(xs, xs); }).find("overlap") != std::string::npos);

  std::vector<bool> bits{true, false};
  std::vector<Cell> cells{{1, Kind::Wall}};
  flip(bits), open(cells);
  CHECK(bits == std::vector<bool>{false, true} && cells[0].kind == Kind::Door);
  cells[0].kind = Kind(9);
  CHECK(panic_of([&] { open(cells); }).find("9 is no variant") != std::string::npos);

  Ints ys;
  grow(ys), grow_later(ys), grow_by_value(ys), trade(xs, ys), grow_by_name(ys), grow_by_pointer(ys);
  CHECK(xs == Ints{0, 0, 0} && ys == Ints{1});
  std::puts("done");
}
