#include <atomic>
#include <functional>
#include <thread>

#include "library.hpp"
#include "check.hpp"

using namespace events;
using Texts = std::vector<std::string>;

static int twice(int n) { return 2 * n; }

struct Circle : Shape {
  double radius;
  explicit Circle(double given) : radius(given) {}
  double area() const override { return 3 * radius * radius; }
  AnyShape scaled(double factor) const override { return std::make_unique<Circle>(radius * factor); }
};

struct Counter : Meter {
  std::atomic<int> sum{0};
  int reading() const override { return sum; }
  void record(int n, std::string_view) override { sum += n; }
};

static void borrowed() {
  CHECK(apply(twice, 2) == 4 && apply(&twice, 3) == 6 && events::apply(std::function<int(int)>(twice), 4) == 8);
  CHECK(apply([owned = std::make_unique<int>(5)](auto n) mutable { return *owned += n; }, 1) == 6);
  int sum = 0;
  each({1, 2, 3}, [&](int n) { return sum += n; });
  CHECK(sum == 6);
  CHECK(sorted_by_key({"ccc", "a", "bb"}, [](std::string_view word) { return int(word.size()); }) == Texts{"a", "bb", "ccc"});
}

static void arguments() {
  const auto mixed = mix([](std::string_view text, crow::Span<double> numbers, const Point& point, const Note& note,
                            const std::optional<std::string>& option, crow::Span<std::string> texts, Level level) {
    CHECK(numbers.size() == 2 && numbers[1] == 2 && point.y == 2 && level == Level::High);
    return Note{std::string(text) + note.text + *option, {texts[1], note.tags[0]}};
  });
  CHECK(mixed == R"(Ok(Note{text: "é!n1o", tags: ["q", "t"]}))");
  const auto edit = [](Point& point, Texts& texts, Map_str_int& counts, Level& level) {
    point.x = 7, texts.push_back("b"), counts.insert("two", 2), level = Level::High;
  };
  CHECK(change(edit) == R"(Point{x: 7, y: 2} ["a", "b"] High)" && take_log() == R"({"one": 1, "two": 2})");
  const auto spoil = [](Point&, Texts&, Map_str_int&, Level& level) { level = Level(3); };
  CHECK(panic_of([&] { change(spoil); }) == "value out of range: 3 is no variant of Level");
  CHECK(take_log() == R"({"one": 1})");
  Map_str_int kept;
  with_map(std::string(40, 'k'), [&](const Map_str_int& map) { kept = map; });
  CHECK(kept.keys() == Texts{std::string(40, 'k')});
}

static void returned() {
  const std::function<int(int)> add = adder(1);
  const auto greet = greeter(std::string(40, 'h'));
  CHECK(add(1) == 2 && events::apply(add, 5) == 6 && greet("!") == std::string(40, 'h') + "!");
  CHECK(compose(adder(1), [owned = std::make_unique<int>(3)](int n) { return n * *owned; })(1) == 6);
  CHECK(make_and_call([](int a) { return [a](int b) { return 10 * a + b; }; }) == 12);
  CHECK(give_function([](const auto& f) { return f(1); }) == 11);
  CHECK(Button{"ok", greeter("hi ")}.click() == "hi ok" && Button{"ok", {}}.click() == "idle");
}

static void kept() {
  const auto heard = std::make_shared<std::string>();
  {
    Bus bus = Bus::create();
    bus.subscribe([heard](std::string_view event) { *heard += event; });
    bus.subscribe([&bus](std::string_view) { bus.subscribe([](std::string_view) {}); });
    bus.emit("a");
    CHECK(message_of<std::logic_error>([&] { bus.count_and_emit("b"); }).find("changes it") != std::string::npos);
    bus.visit([&](std::ptrdiff_t count) { *heard += std::to_string(count); });
    CHECK(*heard == "ab3" && heard.use_count() == 2);
  }
  CHECK(heard.use_count() == 1);
}

static void entered_again() {
  static std::int64_t seen, seen_at_end;
  const auto at_end = [](void*) { seen_at_end = times_fired(); };
  add_hook([guard = std::shared_ptr<void>(nullptr, at_end)](std::int64_t) { seen = times_fired(), clear_hooks(); });
  fire();
  CHECK(seen == 1 && seen_at_end == 1);
  CHECK(panic_of([] { during_a_loan([](bool) { times_fired(); }); }).find("re-entered") == 0);
}

static void protos() {
  CHECK(describe(Circle(1)) == "Shape 3.0" && describe(square(2)) == "Square{side: 2.0} 4.0");
  CHECK(total_area({square(1), std::make_shared<Circle>(1)}) == 16 && square(1).scaled(3).area() == 9);
  Counter counter;
  feed(counter, "");
  CHECK(counter.sum == 6 && try_out(counter) == 106);
  AnyMeter meter = total();
  const AnyMeter before = meter;
  feed(meter, std::string(40, 'w'));
  CHECK(try_out(meter) == 106 && meter.reading() == 46 && before.reading() == 0);
  CHECK(message_of<std::invalid_argument>([] { Station::of(std::shared_ptr<Counter>()); }) != "no panic");
}

static void resources() {
  const auto make = [] {
    std::vector<Key> keys;
    keys.push_back(Key::cut(10));
    return keys;
  };
  const auto look = [](const Key& key) { CHECK(key.id() == 1); };
  CHECK(with_keys(look, [](Key& key) { key.turn(); }, make) == 12 && take_log() == "drop10 drop2");
  const auto replace = [](Key& key) { key = Key::cut(5), throw 1; };
  try {
    with_keys(look, replace, make);
  } catch (int) {
  }
  CHECK(take_log() == "drop1 drop5");
}

static void exceptions() {
  struct Odd {
    std::unique_ptr<int> number;
  };
  int caught = 0;
  try {
    tidy([] { each({1}, [](int) { throw Odd{std::make_unique<int>(7)}; }); });
  } catch (const Odd& odd) {
    caught = *odd.number;
  }
  CHECK(caught == 7 && take_log() == "tidied");
  CHECK(message_of<std::out_of_range>([] { tidy([] { throw std::out_of_range("far"); }); }) == "far");
  CHECK(panic_of([] { tidy([] { adder(2147483647)(1); }); }).find("integer overflow") == 0);
  CHECK(take_log() == "tidied tidied");
}

static void threads() {
  const auto counter = std::make_shared<Counter>();
  const Station station = Station::of(counter);
  const auto add = compose(adder(1), twice);
  const auto work = [&] {
    Station own = station;
    for (int i = 0; i != 100; ++i) own.tick(), fire(), CHECK(apply(add, i) == 2 * i + 2);
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(counter->sum == 200);

  const auto fail = [](std::ptrdiff_t n) -> std::int64_t { throw std::out_of_range(std::to_string(n)); };
  CHECK(spread([](auto) { return times_fired(); }) == 64 * 201 && message_of<std::out_of_range>([&] { spread(fail); }) == "0");
  CHECK(panic_of([] { spread_with_globals([](auto) { return times_fired(); }); }).find("re-entered") == 0);
}

int main(int count, char**) {
  if (count > 1) guarded([] { throw std::runtime_error("bang"); });
  for (const auto test : {borrowed, arguments, returned, kept, entered_again, protos, resources, exceptions, threads}) test();
  std::puts("done");
}
