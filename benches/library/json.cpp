#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

int main(int, char** argv) {
  std::ostringstream content;
  content << std::ifstream(argv[1]).rdbuf();
  const std::string text = content.str();
  size_t total = 0;
  for (int times = std::stoi(argv[2]); times > 0; --times) total += nlohmann::json::parse(text).size();
  std::printf("%zu\n", total);
}
