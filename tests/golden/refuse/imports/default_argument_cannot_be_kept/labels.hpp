#pragma once
#include <string>

class Labels {
  static std::string usual() { return "usual"; }

 public:
  static const std::string& pick(const std::string& label = usual()) { return label; }
};
