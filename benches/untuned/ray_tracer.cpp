// Traces rays among mirroring spheres: small structs of floats, operators and options.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <optional>
#include <vector>

struct Vec {
  double x, y, z;
  Vec operator+(const Vec& o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec operator-(const Vec& o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec operator*(double k) const { return {x * k, y * k, z * k}; }
  double dot(const Vec& o) const { return x * o.x + y * o.y + z * o.z; }
  Vec unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Sphere { Vec centre; double radius, shine; };
struct Hit { double distance; const Sphere* sphere; };

static std::optional<Hit> nearest(const std::vector<Sphere>& scene, const Vec& from, const Vec& way) {
  std::optional<Hit> best;
  for (const Sphere& sphere : scene) {
    Vec gap = sphere.centre - from;
    double along = gap.dot(way), square = along * along - gap.dot(gap) + sphere.radius * sphere.radius;
    if (square < 0) continue;
    double distance = along - std::sqrt(square);
    if (distance >= 0.001 && (!best || distance < best->distance)) best = Hit{distance, &sphere};
  }
  return best;
}

static double shade(const std::vector<Sphere>& scene, const Vec& from, const Vec& way, int depth) {
  auto hit = nearest(scene, from, way);
  if (!hit) return 0.1;
  Vec point = from + way * hit->distance, normal = (point - hit->sphere->centre).unit(), light{0.6, 0, -0.8};
  double level = nearest(scene, point, light) ? 0 : std::max(normal.dot(light), 0.0);
  if (depth > 0) level += hit->sphere->shine * shade(scene, point, way - normal * (2 * way.dot(normal)), depth - 1);
  return level;
}

int main() {
  std::vector<Sphere> scene;
  for (int i = 0; i < 36; i++) scene.push_back({{i % 6 - 2.5, i / 6 - 2.5, 6 + i % 5 * 0.4}, 0.45, 0.2 * (i % 4)});
  long long total = 0;
  for (int y = 0; y < 1400; y++) {
    for (int x = 0; x < 1400; x++) {
      total += int(shade(scene, {}, Vec{x / 1400.0 - 0.5, y / 1400.0 - 0.5, 1}.unit(), 3) * 255);
    }
  }
  std::printf("%lld\n", total);
}
