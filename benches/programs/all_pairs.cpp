#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

using Table = std::vector<std::vector<int64_t>>;

static void close(Table& distance) {
  const size_t n = distance.size();
  for (size_t k = 0; k < n; ++k) {
    for (size_t i = 0; i < n; ++i) {
      for (size_t j = 0; j < n; ++j) {
        const int64_t through = distance[i][k] + distance[k][j];
        if (through < distance[i][j]) distance[i][j] = through;
      }
    }
  }
}

int main() {
  for (int n : {250, 400, 600}) {
    Table distance(n, std::vector<int64_t>(n));
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) distance[i][j] = (i * 7919 + j * j * 31 + i * j) % 1000 + 1;
    }
    close(distance);
    long long total = 0;
    for (const auto& row : distance) total += std::accumulate(row.begin(), row.end(), int64_t{0});
    std::printf("%d: %lld\n", n, total);
  }
}
