#include <cstdint>
#include <cstdio>
#include <vector>

int main() {
  std::uint64_t total = 0;
  for (std::uint64_t round = 0; round < 3000; ++round) {
    std::vector<std::uint64_t> numbers;
    for (std::uint64_t i = 0; i < 10000; ++i) numbers.push_back(i * round);
    for (std::size_t i = 1; i < numbers.size(); ++i) numbers[i] ^= numbers[i - 1] >> 3;
    for (std::uint64_t number : numbers) total = total * 31 + number;
  }
  std::printf("%llu\n", static_cast<unsigned long long>(total));
}
