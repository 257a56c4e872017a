#include <iostream>
#include <thread>

#include "left.hpp"
#include "right.hpp"

int main() {
  std::cout << left::next() << right::next() << counter::next() << ' ';
  const counter::Shape shape = left::moved(counter::Point{1, 2});
  std::cout << shape.get<counter::Shape::Dot>()._0.x << ' ' << left::known("first");
  left::learn("second");
  std::cout << counter::known("second") << ' ';

  counter::Tally tally = right::fresh();
  left::note(tally);
  tally.add("left");
  std::cout << right::notes(tally) << right::spend(counter::ticket()) << right::ticket().number();
  std::cout << counter::dropped() << ' ';

  const auto count_up = [](int (*next)()) {
    for (int round = 0; round < 10000; ++round) next();
  };
  std::thread threads[] = {std::thread(count_up, left::next), std::thread(count_up, right::next),
                           std::thread(count_up, counter::next)};
  for (std::thread& thread : threads) thread.join();
  std::cout << counter::next() << '\n';
}
