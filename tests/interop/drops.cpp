// Calls each export of `drops.crow`.
#include "library.hpp"

#include "check.hpp"

static std::string notes;
extern "C" void note(const char* text) { notes += (notes.empty() ? "" : " ") + std::string(text); }

template <class Call>
static std::string dropped_by(Call call) {
  CHECK(panic_of(call).find("stop") == 0);
  return std::exchange(notes, "");
}

int main() {
  CHECK(dropped_by(drops::locals) == "a b c defer2 defer1 a2");
  CHECK(dropped_by(drops::parameters) == "local c b a");
  CHECK(dropped_by(drops::arguments) == "c b a");
  CHECK(dropped_by(drops::moved_arguments) == "d a b c");
  CHECK(dropped_by(drops::temporaries) == "b a");
  CHECK(dropped_by(drops::half_struct) == "b a");
  CHECK(dropped_by(drops::half_list) == "b a");
  CHECK(dropped_by(drops::half_variant) == "a");
  CHECK(dropped_by(drops::containers) == "m1 m2 l1 l2 l3 l4 a1 a2 s1 s2 p1 p2");
  CHECK(dropped_by(drops::in_loop) == "a inner inner b c d");
  CHECK(dropped_by(drops::in_match) == "inner a b");
  CHECK(dropped_by(drops::in_head) == "inner b a");
  CHECK(dropped_by(drops::in_defer) == "b result a");
  CHECK(dropped_by([] { drops::shared_defers(0); }) == "c defer2 b defer1 inner a");
  CHECK(dropped_by(drops::moved_by_defer) == "a defer b");
  CHECK(dropped_by(drops::assigning) == "a");
  CHECK(dropped_by([] { drops::in_choice(0); }) == "inner chosen a");
  CHECK(dropped_by(drops::sorting) == "c a b");
  CHECK(dropped_by(drops::mapping) == "a b");
  CHECK(dropped_by(drops::filtering) == "b c a");
  CHECK(dropped_by(drops::in_drop) == "f1 f2 a");
  CHECK(dropped_by(drops::in_drop_of_element) == "f1 f2 b a");
  std::puts("done");
}
