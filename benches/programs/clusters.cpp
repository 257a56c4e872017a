// Lloyd's k-means over points of 16 coordinates: lists of lists of floats.
#include <cstdint>
#include <cstdio>
#include <vector>

struct Rng {
  uint64_t state;
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

using Point = std::vector<double>;

static double distance(const Point& a, const Point& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

static size_t nearest(const std::vector<Point>& centres, const Point& point) {
  size_t best = 0;
  double least = distance(centres[0], point);
  for (size_t i = 1; i < centres.size(); i++) {
    double gap = distance(centres[i], point);
    if (gap < least) best = i, least = gap;
  }
  return best;
}

int main() {
  Rng rng{13};
  std::vector<Point> points(20'000, Point(16));
  for (Point& point : points) {
    for (double& x : point) x = rng.next(1000) / 10.0;
  }
  std::vector<Point> centres(points.begin(), points.begin() + 24);
  for (int round = 0; round < 70; round++) {
    std::vector<Point> sums(centres.size(), Point(16));
    std::vector<int> counts(centres.size());
    for (const Point& point : points) {
      size_t owner = nearest(centres, point);
      counts[owner]++;
      for (size_t i = 0; i < point.size(); i++) sums[owner][i] += point[i];
    }
    for (size_t k = 0; k < sums.size(); k++) {
      for (double& x : sums[k]) x /= counts[k];
    }
    centres = std::move(sums);
  }
  std::printf("%.6f\n", distance(centres[0], centres[1]));
}
