// Calls each export of `resources.crow`.
#include <thread>

#include "library.hpp"

#include "check.hpp"

using namespace files;

template <class T>
constexpr bool is_move_only = !std::is_copy_constructible_v<T> && !std::is_copy_assignable_v<T> &&
                              std::is_nothrow_move_constructible_v<T> && std::is_nothrow_move_assignable_v<T>;
static_assert(is_move_only<File> && is_move_only<Folder> && is_move_only<Token> && is_move_only<Map_str_File>);
static_assert(!std::is_default_constructible_v<File>);
static_assert(std::is_same_v<decltype(&File::close), std::string (File::*)() &&>);
static_assert(std::is_same_v<decltype(&File::append), void (File::*)(const File&)>);
static_assert(std::is_same_v<decltype(&File::absorb), void (File::*)(File)>);

template <class T>
auto can_drop(T* value) -> decltype(value->drop(), std::true_type());
std::false_type can_drop(...);
static_assert(!decltype(can_drop(std::declval<File*>()))::value);

template <class Call>
bool uses_moved(Call call) {
  return message_of<std::logic_error>(call).find("moved from") != std::string::npos;
}

static void single() {
  File a = File::open("a");
  a.write(std::string(20, 'x'));
  File b = files::rename(std::move(a), std::string(20, 'b'));
  CHECK(size(b) == 20 && b.name() == std::string(20, 'b') && log() == "");
  CHECK(uses_moved([&] { a.text(); }) && uses_moved([&] { b.absorb(std::move(a)); }));
  a = File::open("c");
  a.absorb(std::move(b));
  reopen(a, "d");
  CHECK(log() == std::string(20, 'b') + " c");
  a = File::open("e");
  a += a;
  CHECK(a == a && log() == "d e");
  CHECK(std::move(a).close() == "" && log() == "ee" && uses_moved([&] { std::move(a).close(); }));
  Token::fresh();
  Cursor::nowhere();
  CHECK(log() == "Fresh");
}

static void containers() {
  File a = try_open("a").value();
  CHECK(try_open("").error() == "no name" && try_open("t")->name() == "t");
  CHECK(log() == "t");
  CHECK(names(open_all({"b"}), std::nullopt) == "b");
  CHECK(log() == "b");
  std::vector<std::tuple<std::string, std::optional<File>>> rows;
  rows.emplace_back(std::string(20, 'k'), std::move(a));
  rows.emplace_back("none", std::nullopt);
  rows = reverse(std::move(rows));
  CHECK(std::get<0>(rows[1]) == std::string(20, 'k') && names({}, std::get<1>(rows[1])) == "a" && log() == "");
  auto [p, text, pair] = open_pair();
  CHECK(names(pair, std::nullopt) == "qr" && text == "text");
  close_all(p, open_all({"c", "d"}), std::move(std::get<1>(rows[1])));
  CHECK(log() == "c d a");
  CHECK(Folder::of("f", open_all({"e", "f", "g"})).title() == "f");
  CHECK(log() == "e f g");
  CHECK(by_name(std::move(p)).remove("p")->name() == "p");
  CHECK(log() == "p");
  files::link(std::move(pair[0]), files::link(std::move(pair[1]), std::nullopt));
  CHECK(log() == "q r");
}

static void failures() {
  File kept = File::open("kept");
  CHECK(panic_of([&] { fail(File::open("first"), kept, open_all({"a", "b"})); }).find("refused moved") == 0);
  CHECK(log() == "moved half defer local b a first");
  CHECK(panic_of([] { close_as(open_all({"a"}), Mode(7)); }).find("no variant") != std::string::npos && log() == "a");

  const std::string twice = "a resource that is changed or taken is given twice";
  std::vector<File> all = open_all({"b"});
  const File& inside = all[0];
  CHECK(panic_of([&] { kept.append(kept); }) == twice && panic_of([&] { copy_all(all[0], all); }) == twice);
  CHECK(panic_of([&] { close_all(inside, std::move(all), std::nullopt); }) == twice && log() == "b");
  CHECK(uses_moved([&] { kept.absorb(std::move(kept)); }) && log() == "kept");
}

static void threads() {
  const File shared = File::open("shared");
  std::vector<std::thread> all;
  for (int i = 0; i < 4; ++i) {
    all.emplace_back([&, given = File::open("given")]() mutable {
      for (int turn = 0; turn < 200; ++turn) {
        given.absorb(File::open("taken"));
        given.append(shared);
        tally();
        reopen(given, "given");
        CHECK(names(open_all({"a", "b"}), File::open("c")) == "abc" && Folder::of("", open_all({"d"})).pop());
      }
    });
  }
  for (std::thread& thread : all) thread.join();
  CHECK(total() == 800);
}

int main(int count, char** arguments) {
  if (count > 1) return panic_of([&] { arguments[1][0] == 't' ? fail_twice() : void(Bomb::new_()); }).empty();
  single();
  containers();
  failures();
  threads();
  CHECK(still_open() == 0);
  std::puts("done");
}
