// Builds reports line by line: joining strings, and numbers as text.
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

constexpr int REPORTS = 300;
constexpr int ROWS = 5'000;

struct Rng {
  uint64_t state;
  // A number in [0, bound).
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

static std::string row(Rng& rng, int id, const std::vector<std::string>& names) {
  const std::string& first = names[rng.next(static_cast<int>(names.size()))];
  std::string name = first + "-" + names[rng.next(static_cast<int>(names.size()))];
  int count = rng.next(1'000'000);
  std::string line = std::to_string(id) + "," + name + "," + std::to_string(count);
  if (id % 4 == 0) {
    char number[32];
    std::snprintf(number, sizeof number, ",%.2f", count / 64.0);
    line += number;
  }
  for (int tag = 0; tag < 3; tag++) {
    line += ';';
    line += std::to_string(rng.next(1000));
  }
  return line;
}

int main() {
  Rng rng{23};
  const std::vector<std::string> names = {"ash", "birch", "cedar", "douglas fir", "elm", "fig", "giant sequoia", "hazel"};
  long long bytes = 0, sample = 0;
  for (int report = 0; report < REPORTS; report++) {
    std::string text;
    for (int id = 0; id < ROWS; id++) {
      text += row(rng, id, names);
      text.push_back('\n');
    }
    bytes += static_cast<long long>(text.size());
    for (size_t at = 0; at < text.size(); at += 97) sample += text[at];
  }
  std::printf("bytes %lld\n", bytes);
  std::printf("sample %lld\n", sample);
}
