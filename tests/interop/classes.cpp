#include "library.hpp"

#include "check.hpp"

struct Square final : geo::Shape {
  double area() const override { return 4; }
};

void objects() {
  classes::Shelf shelf = classes::shelf();
  geo::Counted item("a name that is long enough to be on the heap");
  shelf.add(item);
  classes::rename(item, item.name);
  CHECK(item.name == "a name that is long enough to be on the heap!");
  CHECK(shelf.last()->name.back() == 'p');
  CHECK((classes::names({item, geo::Counted("b")}) == std::vector<std::string>{item.name, "b"}));
  CHECK(geo::Counted::alive == 2);
}

int main() {
  classes::Mark mark = classes::mark({1, 2}, geo::Unit::foot);
  classes::shift(mark.at);
  CHECK(mark.at.x == 3 && mark.at.y == 1 && mark.unit == geo::Unit::foot);
  CHECK((classes::units() == std::vector{geo::Unit::foot, geo::Unit::metre}));
  Square square;
  CHECK(classes::area(square) == 4 && classes::area_at(&square) == 4);
  objects();
  CHECK(geo::Counted::alive == 0);
  CHECK(*classes::same(classes::doubled(std::make_unique<int>(4), 9)) == 8);
  CHECK(panic_of([] { classes::doubled(std::make_unique<int>(4), 0); }).find("assertion") == 0);
  CHECK(panic_of([] { classes::fixed(); }) == "this C++ object cannot be moved");
  std::puts("done");
}
