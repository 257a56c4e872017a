// Breadth-first search and Dijkstra on a grid with walls: a deque and a heap.
#include <climits>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <functional>
#include <queue>
#include <tuple>
#include <vector>

constexpr int SIDE = 500;
constexpr int ROUNDS = 8;
constexpr int DX[] = {1, 0, -1, 0};
constexpr int DY[] = {0, 1, 0, -1};

using Grid = std::vector<std::vector<int>>;
using Visit = std::tuple<int, int, int>;

struct Cell {
  int x, y;
};

struct Rng {
  uint64_t state;
  // A number in [0, bound).
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

// The cost of entering each cell; 0 is a wall.
static Grid random_grid(Rng& rng) {
  Grid grid(SIDE, std::vector<int>(SIDE));
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) grid[y][x] = rng.next(10);
  }
  return grid;
}

static bool is_open(const Grid& grid, int x, int y) {
  return x >= 0 && y >= 0 && x < SIDE && y < SIDE && grid[y][x] != 0;
}

static long long total_steps(const Grid& grid) {
  Grid steps(SIDE, std::vector<int>(SIDE, -1));
  std::deque<Cell> queue;
  long long total = 0;
  steps[SIDE / 2][SIDE / 2] = 0;
  queue.push_back({SIDE / 2, SIDE / 2});
  while (!queue.empty()) {
    Cell cell = queue.front();
    queue.pop_front();
    total += steps[cell.y][cell.x];
    for (int way = 0; way < 4; way++) {
      int x = cell.x + DX[way], y = cell.y + DY[way];
      if (is_open(grid, x, y) && steps[y][x] < 0) {
        steps[y][x] = steps[cell.y][cell.x] + 1;
        queue.push_back({x, y});
      }
    }
  }
  return total;
}

static long long total_cost(const Grid& grid) {
  Grid costs(SIDE, std::vector<int>(SIDE, INT_MAX));
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> heap;
  long long total = 0;
  costs[SIDE / 2][SIDE / 2] = 0;
  heap.emplace(0, SIDE / 2, SIDE / 2);
  while (!heap.empty()) {
    auto [so_far, from_x, from_y] = heap.top();
    heap.pop();
    if (so_far > costs[from_y][from_x]) continue;
    total += so_far;
    for (int way = 0; way < 4; way++) {
      int x = from_x + DX[way], y = from_y + DY[way];
      if (!is_open(grid, x, y)) continue;
      int cost = so_far + grid[y][x];
      if (cost < costs[y][x]) {
        costs[y][x] = cost;
        heap.emplace(cost, x, y);
      }
    }
  }
  return total;
}

int main() {
  Rng rng{19};
  long long steps = 0, cost = 0;
  for (int round = 0; round < ROUNDS; round++) {
    Grid grid = random_grid(rng);
    steps += total_steps(grid);
    cost += total_cost(grid);
  }
  std::printf("steps %lld\n", steps);
  std::printf("cost %lld\n", cost);
}
