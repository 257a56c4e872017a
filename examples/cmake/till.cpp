#include <iostream>

#include "orders.hpp"

int main() {
  auto shop = orders::Shop::open();
  shop.deliver("tea", 10, 250);
  shop.deliver("scone", 4, 175);

  auto basket = orders::Basket::empty();
  basket.add("tea", 2);
  basket.add("scone", 3);
  for (int round = 0; round < 2; ++round) {
    const auto receipt = shop.check_out(basket);
    if (!receipt) {
      std::cout << "refused: " << receipt.error() << '\n';
      continue;
    }
    std::cout << "paid " << receipt->cents << " cents\n";
    for (const auto& item : receipt->running_low) std::cout << "order more of " << item << '\n';
  }
  std::cout << shop.count("tea") << " of tea left\n";
}
