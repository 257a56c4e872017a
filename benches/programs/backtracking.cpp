// Counts placements of queens, and flips of permutations: recursion over lists that change.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <utility>
#include <vector>

constexpr int QUEENS = 11;
constexpr int CARDS = 10;

struct Board {
  std::vector<char> columns, rising, falling;

  void mark(int row, int column, bool taken) {
    columns[column] = taken;
    rising[row + column] = taken;
    falling[row - column + QUEENS] = taken;
  }

  int placements(int row) {
    if (row == QUEENS) return 1;
    int count = 0;
    for (int column = 0; column < QUEENS; column++) {
      if (columns[column] || rising[row + column] || falling[row - column + QUEENS]) continue;
      mark(row, column, true);
      count += placements(row + 1);
      mark(row, column, false);
    }
    return count;
  }
};

// How often the top cards are turned over, as many as the first one says, until it is 0.
static int flips(std::vector<int> deck) {
  int count = 0;
  for (; deck[0] != 0; count++) {
    for (int low = 0, high = deck[0]; low < high; low++, high--) std::swap(deck[low], deck[high]);
  }
  return count;
}

static int most_flips(std::vector<int>& deck, size_t fixed) {
  if (fixed == deck.size()) return flips(deck);
  int most = 0;
  for (size_t i = fixed; i < deck.size(); i++) {
    std::swap(deck[fixed], deck[i]);
    most = std::max(most, most_flips(deck, fixed + 1));
    std::swap(deck[fixed], deck[i]);
  }
  return most;
}

int main() {
  Board board{std::vector<char>(QUEENS), std::vector<char>(2 * QUEENS), std::vector<char>(2 * QUEENS)};
  int placements = 0;
  for (int round = 0; round < 8; round++) placements += board.placements(0);
  std::printf("placements %d\n", placements);
  std::vector<int> deck(CARDS);
  std::iota(deck.begin(), deck.end(), 0);
  std::printf("most flips %d\n", most_flips(deck, 0));
}
