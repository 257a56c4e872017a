#include "store/stock.hpp"

#include <stdexcept>

namespace store {

void Stock::add(const std::string& item, int count, int cents) {
  shelves_[item] = {this->count(item) + count, cents};
}

int Stock::count(const std::string& item) const {
  const auto shelf = shelves_.find(item);
  return shelf == shelves_.end() ? 0 : shelf->second.count;
}

std::optional<int> Stock::price(const std::string& item) const {
  const auto shelf = shelves_.find(item);
  if (shelf == shelves_.end()) return std::nullopt;
  return shelf->second.cents;
}

void Stock::take(const std::string& item, int count) {
  const int left = this->count(item);
  if (left < count) throw std::out_of_range("only " + std::to_string(left) + " of " + item + " left");
  shelves_[item].count -= count;
}

}  // namespace store
