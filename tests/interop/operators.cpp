// Calls each export of `operators.crow`.
#include <set>
#include <unordered_set>

#include "library.hpp"

#include "check.hpp"

using namespace algebra;
using Strings = std::vector<std::string>;

static void tuples() {
  const auto [quotient, rest] = divide(7, 2);
  CHECK(quotient == 3 && rest == 1 && flip({1, "a"}) == std::tuple("a", 1));
  std::tuple<std::uint8_t, std::int64_t> pair{1, 5};
  step(pair);
  CHECK(pair == std::tuple(2, 10) && widen({{{1, 2}, false}, {{3, 4}, true}}) == Span{{1, 4}, true});
  const std::vector<std::tuple<char, std::optional<std::tuple<double, Strings>>>> rows{
      {'a', std::nullopt}, {'b', std::tuple(0.5, Strings{"c"})}};
  CHECK(nest(rows).value() == rows && last({{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}}) == 13);
  const Tree tree = Tree::Pair{std::tuple<Tree, int>(Tree::Leaf{}, 4)};
  CHECK(show(graft(tree)) == "Named([(\"a\", Pair((Pair((Leaf, 4)), 1)))])" && graft(tree) != graft(Tree::Leaf{}));
  keep({std::string(20, 'a'), 1});
  CHECK(keep({"b", 2}) == "[(\"" + std::string(20, 'a') + "\", 1), (\"b\", 2)]");
}

static void payloads() {
  const Role::Over over = promote(Role::Idle{1, 2}).get<Role::Over>();
  CHECK(over.errno_ == 2 && over.Over->get<Role::Idle>().count == 2);
  CHECK(promote(Role::Busy{"x"}).get<Role::Over>().Over->get<Role::Busy>().type == "x");
  CHECK(Role(Role::Odd{1, 2}).text() == "Odd(_a: 1, b: 2)" && Role::Plain{3}._0 == 3);
  CHECK(Role(Role::Idle{1, 2}) != Role(Role::Idle{1, 3}));
}

static void arithmetic() {
  Vec2 at = Vec2::origin() + Vec2{1, 2} * 2 - Vec2{1, 1};
  CHECK(-at == Vec2{-1, -3} && at % at == 10 && at / std::tuple(1.0, 3.0) == Vec2{1, 1} && Vec2::dimensions() == 2);
  (at += at) *= 2;
  at.add(1);
  Path path = Path::of("a") / "b";
  path += path;
  path /= "c";
  CHECK(at == Vec2{5, 12} && path.text() == "a/b/a/b/c");
  CHECK(-Rank_best() == Rank::Two && Suit_best() == Suit::Spades);
}

static void comparisons() {
  const Word ab{"ab"}, loud{"AB"}, xy{"xy"}, z{"z"};
  CHECK(ab == loud && ab != xy && z < ab && ab > z && ab <= xy && ab >= xy && !(ab < xy));
  CHECK(Entry{{ab}, 1} == Entry{{loud}, 1} && Entry{{loud}, 1} < Entry{{ab}, 2} && !(Entry{{ab}, 1} < Entry{{xy}, 2}));
  CHECK(std::unordered_set<Entry>{{{ab}, 1}, {{loud}, 1}, {{xy}, 1}}.size() == 2);
  CHECK(std::unordered_set<Word>{ab, loud}.size() == 1 && *std::set<Rank>{Rank::Ace, Rank::King}.begin() == Rank::King);
  CHECK(Rank::Ace > Rank::King && std::tuple(Rank::King, 2) < std::tuple(Rank::Ace, 1));
  CHECK(std::vector{Rank::King} < std::vector{Rank::Ace} && std::optional(Rank::King) < std::optional(Rank::Ace));
  CHECK(Path::of("a/b") == Path::of("a") / "b" && tag(1, "a") == tag(1, "b") && tag(1, "a") != tag(2, "a"));
  int numbers[] = {2, 1};
  CHECK(Cell{numbers + 1} < Cell{numbers} && Job::costing(2) > Job::costing(1));
}

int main() {
  tuples();
  payloads();
  arithmetic();
  comparisons();
  std::puts("done");
}
