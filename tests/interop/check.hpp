// What the C++ callers share. It follows a generated header.
#include <cstdio>
#include <cstdlib>
#include <string>

#define CHECK(...) ((__VA_ARGS__) ? void() : (std::fprintf(stderr, "line %d failed\n", __LINE__), std::exit(1)))

template <class Error, class Call>
std::string message_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "no panic";
}

template <class Call>
std::string panic_of(Call call) {
  return message_of<crow::Panic>(call);
}
