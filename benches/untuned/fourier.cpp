// Multiplies polynomials by the fast Fourier transform: a list of small structs, walked in strides.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

struct Rng {
  uint64_t state;
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

struct Complex {
  double re = 0, im = 0;
  Complex operator+(Complex o) const { return {re + o.re, im + o.im}; }
  Complex operator-(Complex o) const { return {re - o.re, im - o.im}; }
  Complex operator*(Complex o) const { return {re * o.re - im * o.im, re * o.im + im * o.re}; }
};

static void transform(std::vector<Complex>& values, double sign) {
  const size_t n = values.size();
  for (size_t i = 1, mirror = 0; i < n; i++) {
    size_t bit = n >> 1;
    for (; mirror & bit; bit >>= 1) mirror ^= bit;
    mirror ^= bit;
    if (i < mirror) std::swap(values[i], values[mirror]);
  }
  for (size_t half = 1; half < n; half *= 2) {
    const double angle = sign * M_PI / half;
    const Complex step{std::cos(angle), std::sin(angle)};
    for (size_t start = 0; start < n; start += 2 * half) {
      Complex turn{1};
      for (size_t i = start; i < start + half; i++) {
        const Complex even = values[i], odd = values[i + half] * turn;
        values[i] = even + odd;
        values[i + half] = even - odd;
        turn = turn * step;
      }
    }
  }
}

static std::vector<Complex> random_polynomial(Rng& rng, size_t terms) {
  std::vector<Complex> values(2 * terms);
  for (size_t i = 0; i < terms; i++) values[i].re = rng.next(10);
  return values;
}

int main() {
  Rng rng{5};
  long long total = 0;
  for (int round = 0; round < 200; round++) {
    std::vector<Complex> a = random_polynomial(rng, 8192);
    std::vector<Complex> b = random_polynomial(rng, 8192);
    transform(a, 1);
    transform(b, 1);
    for (size_t i = 0; i < a.size(); i++) a[i] = a[i] * b[i];
    transform(a, -1);
    for (Complex value : a) total += static_cast<long long>(value.re / a.size() + 0.5) % 1000;
  }
  std::printf("%lld\n", total);
}
