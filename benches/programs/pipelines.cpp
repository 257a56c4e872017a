// Maps, filters and folds over a list, with function values that capture.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <iterator>
#include <numeric>
#include <vector>

constexpr int COUNT = 20'000;
constexpr int ROUNDS = 3'000;

struct Rng {
  uint64_t state;
  // A number in [0, bound).
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

static std::function<int64_t(int64_t)> adder(int64_t amount) {
  return [amount](int64_t x) { return x + amount; };
}

int main() {
  Rng rng{31};
  std::vector<int64_t> numbers;
  for (int i = 0; i < COUNT; i++) numbers.push_back(rng.next(1'000'000));
  const std::vector<std::function<int64_t(int64_t)>> stages = {adder(3), adder(-7), [](int64_t x) { return x / 2; }};
  long long total = 0;
  int found = 0;
  for (int round = 0; round < ROUNDS; round++) {
    int factor = 1 + rng.next(9);
    int least = rng.next(50'000);
    std::vector<int64_t> mapped(numbers.size()), scaled;
    std::transform(numbers.begin(), numbers.end(), mapped.begin(), [&](int64_t x) { return x * factor + round; });
    std::copy_if(mapped.begin(), mapped.end(), std::back_inserter(scaled), [&](int64_t x) { return x > least; });
    std::vector<int64_t> staged(scaled.size());
    std::transform(scaled.begin(), scaled.end(), staged.begin(), stages[round % 3]);
    total += std::accumulate(staged.begin(), staged.end(), int64_t{0},
                             [](int64_t sum, int64_t x) { return sum + (x & 1023); });
    if (std::any_of(staged.begin(), staged.end(), [&](int64_t x) { return x == least; })) found++;
  }
  std::printf("total %lld\n", total);
  std::printf("found %d\n", found);
}
