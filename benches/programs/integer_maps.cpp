// Maps with integer keys: a memo, a set of keys that comes and goes, and groups.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <unordered_map>
#include <vector>

constexpr int STARTS = 300'000;
constexpr int OPERATIONS = 6'000'000;
constexpr int KEYS = 100'000;

struct Rng {
  uint64_t state;
  // A number in [0, bound).
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

static int chain_length(long long n, std::unordered_map<long long, int>& memo) {
  if (n == 1) return 1;
  if (auto known = memo.find(n); known != memo.end()) return known->second;
  int length = 1 + chain_length(n % 2 == 0 ? n / 2 : 3 * n + 1, memo);
  memo[n] = length;
  return length;
}

int main() {
  std::unordered_map<long long, int> memo;
  int longest = 0;
  for (int n = 1; n < STARTS; n++) longest = std::max(longest, chain_length(n, memo));
  std::printf("longest chain %d of %zu\n", longest, memo.size());

  Rng rng{29};
  std::unordered_map<int, int> stock;
  std::unordered_map<int, std::vector<int>> groups;
  long long sold = 0;
  for (int i = 0; i < OPERATIONS; i++) {
    int key = rng.next(KEYS);
    if (i % 4 != 3) {
      stock[key] += 1;
    } else if (auto found = stock.find(key); found != stock.end()) {
      sold += found->second;
      groups[key % 1000].push_back(found->second);
      stock.erase(found);
    }
  }
  size_t largest = 0;
  for (const auto& [key, group] : groups) largest = std::max(largest, group.size());
  std::printf("sold %lld, left %zu, largest group %zu\n", sold, stock.size(), largest);
}
