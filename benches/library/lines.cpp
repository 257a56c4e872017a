#include <cstdio>
#include <fstream>
#include <string>

int main(int, char** argv) {
  size_t total = 0;
  for (int times = std::stoi(argv[2]); times > 0; --times) {
    std::ifstream file(argv[1]);
    for (std::string line; std::getline(file, line);) total += line.size();
  }
  std::printf("%zu\n", total);
}
