#include <cstdio>

#include "library.hpp"

int main() {
  for (int place = 0; place != 7; ++place) {
    try {
      failing_drop::drop_in(place);
    } catch (const crow::Panic& panic) {
      std::printf("%s %s\n", panic.message().c_str(), std::string(failing_drop::dropped()).c_str());
    }
  }
}
