// Calls each export of `kinds.crow`, and of a second library beside it.
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "kinds.hpp"
#include "kinds.hpp"
#include "time.hpp"

#include "check.hpp"

using namespace kinds;
using Strings = std::vector<std::string>;
using Ints = std::vector<int>;

static const Ints early = TABLE();

extern "C" int kinds_table_size();
extern "C" int host_reenter() {
  return add(1, 1) + (panic_of(count_call).find("re-entered") == 0);
}

static void plain_values() {
  static_assert(SIDES == 4 && RATIO == 0.5f && GREETING == "héllo \"you\"");
  CHECK(early == Ints{0, 1, 4, 9} && PRIMES() == Ints{2, 3, 5} && kinds_table_size() == 4);
  CHECK(numbers(-1, 65535, -3, ~0ull, -5, 0.1f, 0.2, true, 'c') == "-1 65535 -3 18446744073709551615 -5 0.1 0.2 true c");
  const std::int64_t raw[] = {1, 2, 3};
  CHECK(total(raw) == 6 && total({raw + 1, 2}) == 5 && total({4, 5}) == 9 && total({}) == 0);
  CHECK(total(std::array<std::int64_t, 1>{7}) == 7 && total(std::vector<std::int64_t>{8}) == 8);
  const std::vector<std::uint8_t> bytes{1, 2};
  CHECK(first_byte({bytes.data(), std::size_t(1) << 50}) == bytes[0]);  // Too long to be copied.
  Point point = centre({{1, 2}, {2, 4}});
  CHECK(point.length_squared() == 25);
  int count = 1;
  point.shift(1);
  bump(count, point);
  CHECK(count == 2 && point == Point{4, 5} && poke(&count, &point) == &count && count == 3 && point.x == 8);
  Level level = Level::High;
  flip(level);
  CHECK(name(level) == "Low" && sorted_by_c({1, 3, 2}) == Ints{3, 2, 1});
  CHECK(fn(String{1, 2, 3, 4, 5}, 10, 100) == 115);
}

static void nested_values() {
  CHECK(tail(std::string_view("a\0b", 3)) == std::string("\0b", 2) && shout("") == "!");
  CHECK(words(" a bc ") == Strings{"a", "bc"} && join({"a", "", "b"}) == "a++b");
  CHECK(transpose({{1, 2}, {3, 4}}) == std::vector<Ints>{{1, 3}, {2, 4}});
  CHECK(negate(std::vector<bool>{true, false}) == std::vector<bool>{false, true});
  CHECK(rotate({"a", "b", "c"}, {}) == std::array<std::string, 3>{"b", "c", "a"});
  CHECK(first("xy") == 'x' && !first(std::nullopt));
  CHECK(parse("12").value() == 12 && parse("z").error() == "not a number: z");
  CHECK(check(std::vector<std::optional<int>>{1, {}}) && check(crow::Unexpected{Level::Low}).error() == Level::Low);
  Person person{"Ada", 36, {"a"}, Point{1, 2}, Level::High, {}};
  CHECK(same_person(person) == person);
  person.birthday();
  CHECK(person.age == 37 && person.tags == Strings{"a", "older"} && person.name == "Ada");
  const std::vector<Shape> shapes{Shape::Dot{}, Shape::Circle{2}, Shape::Label{"l", {1, 2}}, Shape::Point{{3, 4}}};
  CHECK(same_shapes(shapes) == shapes && shapes[2].describe() == "Label(\"l\", Point{x: 1.0, y: 2.0})");
  const Expr expr = Expr::Neg{Expr::All{{Expr::Num{1}}}};
  CHECK(twice(expr) == Expr(Expr::Add{expr, 7, Expr::Maybe{crow::Box<Expr>(expr)}}));
  CHECK(twice(expr).get<Expr::Add>()._0->is<Expr::Neg>());
  CHECK((*prepend("a", crow::Box<Node>(prepend("b", {}))).next)->value == "b");
  std::string text = "a text too long to be stored inside the string";
  Strings texts;
  CHECK(grow(text, texts) + "?" == text && texts.size() == 1 && texts[0] + "?" == text);
}

static void handles() {
  Journal one = journal(std::string(40, 't'));
  one.add(std::string(20, 'a'));
  one.keep(Expr::Neg{Expr::All{{Expr::Num{1}}}});
  const Journal copy = one;
  one.add("b");
  one.merge(one);
  const std::string a(20, 'a');
  CHECK(copy.text() == a + "[Neg(All([Num(1)]))]" && one.text().find(a + "|b|" + a + "|b[") == 0);
  CHECK(titles(shelve(one)) == std::string(80, 't') && copy.title().size() == 40);
  Map_str_int counts = count_words(std::string("b a b and enough more"));
  counts.insert(std::string(20, 'a'), 5);
  CHECK(counts.get("b") == 2 && counts.remove("and") == 1 && counts.keys()[4] == a && !counts.contains("z"));
  CHECK(show(Map_str_int{}) == "{}");
  remember(std::string(20, 'a'));
  CHECK(remember("b") == a + ",b");
}

static void panics() {
  CHECK(panic_of([] { element({"a"}, 2); }).find("index out of bounds: the index is 2") == 0);
  CHECK(panic_of([] { add(1 << 30, 1 << 30); }).find("\n  at kinds.crow:") != std::string::npos);
  std::string text = "it ";
  CHECK(panic_of([&] { refuse(text); }).find("refused it changed\n") == 0 && text == "it ");
  CHECK(panic_of([] { fail_halfway(0); }).find("index out of bounds") == 0);
  CHECK(panic_of([] { fail_halfway(1); }).find("value out of range") == 0);
  CHECK(reenter() == 3 && bad_text()[1] == "\xFF");
  for (int attempt = 0; attempt < 2; ++attempt) CHECK(panic_of(time_::now).find("no clock") == 0);
}

static void threads() {
  const Journal shared = journal("shared");
  std::vector<std::thread> all;
  for (int i = 0; i < 4; ++i) {
    all.emplace_back([&] {
      for (int turn = 0; turn < 500; ++turn) {
        Journal own = shared;
        own.add(own.title());
        CHECK(count_call() > 0 && TABLE().size() == 4);
      }
    });
  }
  for (std::thread& thread : all) thread.join();
  CHECK(count_call() == 2001);
}

int main() {
  plain_values();
  nested_values();
  handles();
  panics();
  threads();
  std::puts("done");
}
