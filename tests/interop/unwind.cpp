#include <pthread.h>

#include <cstdio>

// As Xlib does for names of its own.
#define Green 0L
#define x (
#include "unwind.hpp"
#undef x
static_assert(Green == 0);

static void (*interruption)();
extern "C" void note(const char* text) { std::printf("%s; ", text); }
extern "C" void interrupt() { interruption(); }
extern "C" bool is_red(int);

template <class Call>
static void show(Call call) {
  try {
    call();
    std::puts("returned");
  } catch (const crow::Panic& panic) {
    std::puts(panic.message().c_str());
  }
}

int main(int count, char** args) {
  std::string text = count > 1 ? args[1] : "text";
  if (text == "again") show([&] { unwind::twice(text); });
  if (count > 1) return is_red(7);
  for (int at = 0; at != 5; ++at) show([&] { unwind::steps(at); });
  for (int at = 0; at != 4; ++at) show([&] { unwind::named(at); });
  for (int at = 0; at != 2; ++at) show([&] { unwind::only_by_name({"row", {}}, at); });
  for (int at = 0; at != 3; ++at) show([&] { note(unwind::chosen(at).c_str()); });
  for (int way = 0; way != 4; ++way) show([&] { unwind::half_built(way); });
  show([&] { unwind::twice(text); });
  interruption = [] { throw std::runtime_error("disk on fire"); };
  show(unwind::interrupted);

  interruption = [] { pthread_cancel(pthread_self()), pthread_testcancel(); };
  pthread_t thread;
  void* result;
  pthread_create(&thread, nullptr, [](void*) -> void* { return unwind::interrupted(), nullptr; }, nullptr);
  pthread_join(thread, &result);
  std::puts(result == PTHREAD_CANCELED ? "cancelled" : "not cancelled");

  auto red = unwind::Colour::Red, bad = unwind::Colour(7);
  show([&] { unwind::paint(red, {{1, red}}, red); });
  show([&] { unwind::paint(bad, {}, red); });
  show([&] { unwind::paint(red, {{1, bad}}, red); });
  show([&] { unwind::paint(red, {}, bad); });

  unwind::Row row{"ab", {1}};
  show([&] { std::printf("%d ", unwind::bump(row.cells[0], row.cells)); });
  show([&] { std::printf("%s ", unwind::shout(row.name[0], row, row.name).c_str()); });
  show([&] { unwind::both(row.cells[0], row.cells); });
}
