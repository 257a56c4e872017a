#include <cstdint>
#include <cstdio>
#include <map>
#include <string>

static long next(uint64_t& state, long keys) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return long(((state >> 32) * uint64_t(2 * keys)) >> 32);
}

int main(int, char** argv) {
  const long keys = std::stol(argv[1]);
  uint64_t state = 1;
  long total = 0;
  for (int times = std::stoi(argv[2]); times > 0; --times) {
    std::map<long, long> map;
    for (long i = 0; i < keys; ++i) map.insert_or_assign(next(state, keys), i);
    for (long i = 0; i < 2 * keys; ++i) {
      if (const auto found = map.find(next(state, keys)); found != map.end()) total += found->second;
    }
    for (const auto& [key, value] : map) total += key ^ value;
    for (long i = 0; i < keys; ++i) {
      if (const auto found = map.find(next(state, keys)); found != map.end()) {
        total += found->second;
        map.erase(found);
      }
    }
  }
  std::printf("%ld\n", total);
}
