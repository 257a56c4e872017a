#include <cstdint>
#include <cstdio>
#include <vector>

struct Plate {
  int width, height;
  std::vector<double> cells;

  double at(int x, int y) const { return cells[y * width + x]; }
  void set(int x, int y, double value) { cells[y * width + x] = value; }
};

static void relax(const Plate& from, Plate& to) {
  for (int y = 1; y < from.height - 1; ++y) {
    for (int x = 1; x < from.width - 1; ++x) {
      to.set(x, y, 0.25 * (from.at(x - 1, y) + from.at(x + 1, y) + from.at(x, y - 1) + from.at(x, y + 1)));
    }
  }
}

static std::vector<uint8_t> blurred(const std::vector<uint8_t>& pixels, int width, int height) {
  std::vector<uint8_t> out = pixels;
  for (int y = 1; y < height - 1; ++y) {
    for (int x = 1; x < width - 1; ++x) {
      int sum = 0;
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) sum += pixels[(y + dy) * width + x + dx];
      }
      out[y * width + x] = uint8_t((sum + 4) / 9);
    }
  }
  return out;
}

int main() {
  for (int width : {120, 200, 310}) {
    const int height = width * 2 / 3;
    Plate plate{width, height, std::vector<double>(width * height)};
    for (int y = 0; y < height; ++y) plate.set(0, y, 100.0);
    Plate next = plate;
    for (int round = 0; round < 1000; ++round) {
      relax(plate, next);
      relax(next, plate);
    }
    std::vector<uint8_t> pixels;
    for (int i = 0; i < width * height; ++i) pixels.push_back(uint8_t(i * 37 % 251));
    for (int round = 0; round < 400; ++round) pixels = blurred(pixels, width, height);
    std::printf("%d: %.6f %d\n", width, plate.at(10, height / 2), pixels[3 * width + 3]);
  }
}
