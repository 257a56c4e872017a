// Conway's game of life on a torus: neighbours in a flat list of bytes inside a struct.
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

constexpr int GENERATIONS = 250;

struct World {
  int width, height;
  std::vector<uint8_t> cells;

  int at(int x, int y) const { return cells[y * width + x]; }

  void step() {
    std::vector<uint8_t> next(cells.size());
    for (int y = 0; y < height; y++) {
      int up = (y + height - 1) % height, down = (y + 1) % height;
      for (int x = 0; x < width; x++) {
        int left = (x + width - 1) % width, right = (x + 1) % width;
        int around = at(left, up) + at(x, up) + at(right, up) + at(left, y) + at(right, y) + at(left, down) +
                     at(x, down) + at(right, down);
        next[y * width + x] = around == 3 || (around == 2 && at(x, y) == 1);
      }
    }
    cells = std::move(next);
  }
};

struct Rng {
  uint64_t state;
  // A number in [0, bound).
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

int main() {
  Rng rng{41};
  World world{400 + rng.next(8), 400 + rng.next(8), {}};
  for (int i = 0; i < world.width * world.height; i++) world.cells.push_back(rng.next(3) == 0);
  for (int generation = 0; generation < GENERATIONS; generation++) world.step();
  int alive = 0;
  for (uint8_t cell : world.cells) alive += cell;
  std::printf("alive %d\n", alive);
}
