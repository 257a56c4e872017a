#pragma once
#include <map>
#include <optional>
#include <string>

namespace store {

class Stock {
 public:
  void add(const std::string& item, int count, int cents);
  int count(const std::string& item) const;
  std::optional<int> price(const std::string& item) const;
  /// Throws `std::out_of_range` if there are too few.
  void take(const std::string& item, int count);

 private:
  struct Shelf {
    int count, cents;
  };
  std::map<std::string, Shelf> shelves_;
};

}  // namespace store
