// Matches a regular expression by following all states of its automaton at once.
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

struct Rng {
  uint64_t state;
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

struct State {
  enum { Byte, Split, Accept } kind;
  char want = 0;
  int first = 0, second = 0;
};

struct Matcher {
  std::vector<State> states;
  std::vector<int> seen;
  int step = 0;

  void enter(std::vector<int>& live, int state) {
    if (seen[state] == step) return;
    seen[state] = step;
    if (states[state].kind != State::Split) return live.push_back(state);
    enter(live, states[state].first);
    enter(live, states[state].second);
  }

  int count(const std::string& text) {
    std::vector<int> live, next;
    int found = 0;
    for (char c : text) {
      enter(live, 0);
      step++;
      for (int at : live) {
        const State& state = states[at];
        if (state.kind == State::Accept) found++;
        else if (state.want == c) enter(next, state.first);
      }
      live.swap(next);
      next.clear();
    }
    return found;
  }
};

int main() {
  // a(a|b){12}c
  std::vector<State> states{{State::Byte, 'a', 1}};
  for (int at = 1; at < 37; at += 3) {
    states.insert(states.end(), {{State::Split, 0, at + 1, at + 2}, {State::Byte, 'a', at + 3}, {State::Byte, 'b', at + 3}});
  }
  states.insert(states.end(), {{State::Byte, 'c', 38}, {State::Accept}});
  Rng rng{11};
  std::string text;
  for (int i = 0; i < 4'000'000; i++) text += rng.next(30) == 0 ? 'c' : char('a' + rng.next(2));
  Matcher matcher{states, std::vector<int>(states.size(), -1)};
  std::printf("%d matches\n", matcher.count(text));
}
