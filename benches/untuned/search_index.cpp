// Indexes documents by their words, and answers queries by intersecting sorted lists.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <iterator>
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

// Short words are the commonest.
static std::string random_word(Rng& rng) {
  std::string word;
  for (int left = 2 + rng.next(4); left > 0; left--) word += char('a' + rng.next(8));
  return word;
}

struct Index {
  std::unordered_map<std::string, std::vector<int>> postings;

  void add(int document, const std::string& word) {
    std::vector<int>& documents = postings[word];
    if (documents.empty() || documents.back() != document) documents.push_back(document);
  }

  std::vector<int> search(const std::string& first, const std::string& second) const {
    const auto a = postings.find(first), b = postings.find(second);
    std::vector<int> both;
    if (a == postings.end() || b == postings.end()) return both;
    std::set_intersection(a->second.begin(), a->second.end(), b->second.begin(), b->second.end(), std::back_inserter(both));
    return both;
  }
};

int main() {
  Rng rng{23};
  Index index;
  for (int document = 0; document < 20'000; document++) {
    for (int i = 0; i < 60; i++) index.add(document, random_word(rng));
  }
  long long total = 0;
  for (int query = 0; query < 30'000; query++) {
    const std::string first = random_word(rng);
    const std::string second = random_word(rng);
    for (int document : index.search(first, second)) total += document;
  }
  std::printf("%zu words, %lld\n", index.postings.size(), total);
}
