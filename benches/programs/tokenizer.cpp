// Cuts source text into tokens: a struct with changing methods, bytes and slices.
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

constexpr int PIECES = 50'000;
constexpr int ROUNDS = 200;

enum class Kind { End, Number, Keyword, Name, Text, Symbol };

struct Token {
  Kind kind;
  int64_t value;
  std::string_view text;
};

static bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_alpha(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

struct Lexer {
  std::string_view source;
  size_t at = 0;
  int line = 0;

  char peek() const { return at < source.size() ? source[at] : '\0'; }

  Token next() {
    for (; is_space(peek()); at++) {
      if (peek() == '\n') line++;
    }
    size_t start = at;
    char first = peek();
    if (first == '\0') return {Kind::End, 0, {}};
    if (is_digit(first)) {
      int64_t value = 0;
      for (; is_digit(peek()); at++) value = value * 10 + (peek() - '0');
      return {Kind::Number, value, {}};
    }
    if (is_alpha(first)) {
      while (is_alpha(peek()) || is_digit(peek())) at++;
      std::string_view word = source.substr(start, at - start);
      return {word == "let" || word == "if" || word == "return" ? Kind::Keyword : Kind::Name, 0, word};
    }
    at++;
    if (first != '"') return {Kind::Symbol, first, {}};
    while (peek() != '"') at++;
    at++;
    return {Kind::Text, 0, source.substr(start + 1, at - start - 2)};
  }
};

static std::vector<Token> tokenize(std::string_view source) {
  Lexer lexer{source};
  std::vector<Token> tokens;
  for (Token token = lexer.next(); token.kind != Kind::End; token = lexer.next()) tokens.push_back(token);
  tokens.push_back({Kind::Number, lexer.line, {}});
  return tokens;
}

struct Rng {
  uint64_t state;
  // A number in [0, bound).
  int next(int bound) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<int>(state >> 33) % bound;
  }
};

int main() {
  Rng rng{37};
  const std::vector<std::string> pieces = {"let", "if", "return", "count", "x1", "total", "12345",
                                           "7", "\"some text\"", "+", "(", ")", "\n"};
  std::string source;
  for (int i = 0; i < PIECES; i++) {
    source += pieces[rng.next(static_cast<int>(pieces.size()))];
    source.push_back(' ');
  }
  long long score = 0;
  for (int round = 0; round < ROUNDS; round++) {
    for (const Token& token : tokenize(source)) {
      switch (token.kind) {
        case Kind::Number:
        case Kind::Symbol: score += token.value; break;
        case Kind::Keyword: score += 100; break;
        case Kind::Name: score += static_cast<long long>(token.text.size()); break;
        case Kind::Text: score += 2 * static_cast<long long>(token.text.size()); break;
        case Kind::End: break;
      }
    }
  }
  std::printf("score %lld\n", score);
}
