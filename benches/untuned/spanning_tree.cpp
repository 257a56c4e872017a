// Kruskal's minimum spanning tree: sorted edges and a union-find.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

struct Rng {
  uint64_t state;
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

struct Edge { int from, to, weight; };

struct Forest {
  std::vector<int> parent, size;
  explicit Forest(int nodes) : parent(nodes), size(nodes, 1) { std::iota(parent.begin(), parent.end(), 0); }
  int root(int node) {
    while (parent[node] != node) node = parent[node] = parent[parent[node]];
    return node;
  }
  bool join(int a, int b) {
    int large = root(a), small = root(b);
    if (large == small) return false;
    if (size[large] < size[small]) std::swap(large, small);
    parent[small] = large;
    size[large] += size[small];
    return true;
  }
};

int main() {
  const int nodes = 50'000;
  Rng rng{5};
  long long total = 0;
  for (int round = 0; round < 20; round++) {
    std::vector<Edge> edges;
    for (int i = 0; i < 4 * nodes; i++) edges.push_back({rng.next(nodes), rng.next(nodes), rng.next(100'000)});
    std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.weight < b.weight; });
    Forest forest(nodes);
    for (const Edge& edge : edges) {
      if (forest.join(edge.from, edge.to)) total += edge.weight;
    }
  }
  std::printf("%lld\n", total);
}
