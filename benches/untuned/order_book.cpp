// Matches bids with offers: a queue of orders for each price, and accounts by name.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

struct Rng {
  uint64_t state;
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

constexpr int PRICES = 200;

struct Order { std::string trader; int amount; };

struct Book {
  std::deque<Order> levels[2][PRICES];
  std::unordered_map<std::string, long long> held;
  long long turnover = 0;

  void place(int side, int limit, Order order) {
    const int step = side == 0 ? 1 : -1;
    for (int price = limit - 10 * step; price != limit + step && order.amount > 0; price += step) {
      auto& queue = levels[1 - side][price];
      while (order.amount > 0 && !queue.empty()) {
        Order& waiting = queue.front();
        int traded = std::min(waiting.amount, order.amount);
        held[order.trader] += traded * step;
        held[waiting.trader] -= traded * step;
        turnover += traded * price;
        order.amount -= traded;
        if ((waiting.amount -= traded) == 0) queue.pop_front();
      }
    }
    if (order.amount > 0) levels[side][limit].push_back(std::move(order));
  }
};

int main() {
  Rng rng{21};
  std::vector<std::string> traders;
  for (int i = 0; i < 500; i++) traders.push_back("trader-" + std::to_string(i));
  Book book;
  for (int i = 0; i < 3'000'000; i++) {
    int side = rng.next(2), limit = 90 + rng.next(20);
    book.place(side, limit, {traders[rng.next(500)], 1 + rng.next(100)});
  }
  std::printf("%lld %lld\n", book.turnover, book.held["trader-7"]);
}
