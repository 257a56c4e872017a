// Compresses text after Lempel, Ziv and Welch, and expands it again: a map of codes and a list of strings.
#include <cstdint>
#include <cstdio>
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

constexpr size_t CODES = 4096;

static std::vector<int> compress(const std::string& text) {
  std::unordered_map<int, int> longer;
  std::vector<int> codes;
  int code = text[0];
  for (size_t i = 1; i < text.size(); i++) {
    int key = code * 256 + text[i];
    if (auto found = longer.find(key); found != longer.end()) {
      code = found->second;
      continue;
    }
    codes.push_back(code);
    if (256 + longer.size() < CODES) longer.emplace(key, 256 + longer.size());
    code = text[i];
  }
  codes.push_back(code);
  return codes;
}

static std::string expand(const std::vector<int>& codes) {
  std::vector<std::string> words;
  for (int byte = 0; byte < 256; byte++) words.emplace_back(1, char(byte));
  std::string previous = words[codes[0]], text = previous;
  for (size_t i = 1; i < codes.size(); i++) {
    std::string word = size_t(codes[i]) < words.size() ? words[codes[i]] : previous + previous[0];
    text += word;
    if (words.size() < CODES) words.push_back(previous + word[0]);
    previous = std::move(word);
  }
  return text;
}

int main() {
  const std::vector<std::string> words = {"the ", "quick ", "brown ", "fox ", "jumps ", "over ",
                                          "a ",   "lazy ",  "dog ",   "and ", "runs. "};
  Rng rng{9};
  size_t total = 0;
  for (int round = 0; round < 100; round++) {
    std::string text;
    for (int i = 0; i < 50'000; i++) text += words[rng.next(words.size())];
    std::vector<int> codes = compress(text);
    if (expand(codes) != text) return 1;
    total += codes.size();
  }
  std::printf("%zu codes\n", total);
}
