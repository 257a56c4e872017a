// Edit distance in a table of rows, and a knapsack in one row: dynamic programming.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

constexpr int LENGTH = 900;
constexpr int PAIRS = 120;
constexpr int ITEMS = 4'000;
constexpr int CAPACITY = 50'000;

struct Rng {
  uint64_t state;
  // A number in [0, bound).
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

static std::string random_text(Rng& rng) {
  std::string text;
  for (int i = 0; i < LENGTH; i++) text.push_back(static_cast<char>('a' + rng.next(4)));
  return text;
}

static int edit_distance(const std::string& a, const std::string& b) {
  size_t n = a.size(), m = b.size();
  std::vector<std::vector<int>> table(n + 1, std::vector<int>(m + 1));
  for (size_t i = 0; i <= n; i++) table[i][0] = static_cast<int>(i);
  for (size_t j = 0; j <= m; j++) table[0][j] = static_cast<int>(j);
  for (size_t i = 1; i <= n; i++) {
    for (size_t j = 1; j <= m; j++) {
      int change = table[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
      table[i][j] = std::min(change, std::min(table[i - 1][j], table[i][j - 1]) + 1);
    }
  }
  return table[n][m];
}

static long long knapsack(Rng& rng) {
  std::vector<long long> best(CAPACITY + 1);
  for (int item = 0; item < ITEMS; item++) {
    int weight = 1 + rng.next(500);
    int value = rng.next(1000);
    for (int room = CAPACITY; room >= weight; room--) best[room] = std::max(best[room], best[room - weight] + value);
  }
  return best[CAPACITY];
}

int main() {
  Rng rng{17};
  int total = 0;
  for (int pair = 0; pair < PAIRS; pair++) {
    std::string a = random_text(rng);
    std::string b = random_text(rng);
    total += edit_distance(a, b);
  }
  std::printf("distance %d\n", total);
  std::printf("knapsack %lld\n", knapsack(rng));
}
