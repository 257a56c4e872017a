// Calls a batch that is built as a library, and ends as a program would if a panic reaches it.
#include <cstdio>
#include <cstdlib>
#include <string>

#include "batch.hpp"

int main(int, char** args) {
  try {
    batch::start(std::atoi(args[1]), std::atoi(args[2]));
  } catch (const crow::Panic& panic) {
    const std::string message(panic.message()), position(panic.position());
    std::fprintf(stderr, "panic: %s\n  at %s\n", message.c_str(), position.c_str());
    return 101;
  }
}
