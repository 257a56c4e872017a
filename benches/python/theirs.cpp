// The functions of ours.crow, bound with nanobind. They take their arguments by position only, which is its fastest way.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <numeric>

namespace nb = nanobind;

struct Point {
  double x, y;
};

struct Counter {
  int64_t count = 0;
};

NB_MODULE(theirs, m) {
  nb::class_<Point>(m, "Point").def(nb::init<double, double>()).def_rw("x", &Point::x).def_rw("y", &Point::y);
  nb::class_<Counter>(m, "Counter").def("next", [](Counter& self) { return ++self.count; });
  m.def("add", [](int a, int b) { return a + b; });
  m.def("greet", [](std::string_view name) { return std::string("hello, ").append(name); });
  m.def("middle", [](const Point& a, const Point& b) { return Point{(a.x + b.x) / 2, (a.y + b.y) / 2}; });
  m.def("counter", [] { return Counter{}; });
  m.def("sum_list", [](const std::vector<double>& xs) { return std::accumulate(xs.begin(), xs.end(), 0.0); });
  m.def("sum_array", [](nb::ndarray<const double, nb::ndim<1>, nb::c_contig> xs) {
    return std::accumulate(xs.data(), xs.data() + xs.size(), 0.0);
  });
  m.def("squares", [](int count) {
    std::vector<int> all;
    all.reserve(count);
    for (int i = 0; i < count; ++i) all.push_back(i * i);
    return all;
  });
}
