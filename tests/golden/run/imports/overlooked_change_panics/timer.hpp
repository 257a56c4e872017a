#pragma once
#include <string>

struct Timer {
  std::string& text;
  explicit Timer(std::string& text) : text(text) {}
  void tick(bool is_due) {
    if (is_due) text[text.size() / 4] = '!';
  }
};
