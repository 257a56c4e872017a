// Calls each export on a stack of the given megabytes, above a guard of one page and the host's own data.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "frames.hpp"

static std::array<std::uint8_t, 3000000> bytes;

static void* call(void* which) {
  int (*const exports[])(int) = {frames::local, frames::temporary, frames::argument, frames::element,
                                 [](int n) { return frames::lent(bytes, n); }};
  _exit(exports[*static_cast<int*>(which)](7));
}

int main(int, char** argv) {
  const size_t data = 16 << 20, guard = 4096, stack = size_t(std::atoi(argv[1])) << 20;
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  void* mapped = mmap(nullptr, data + guard + stack, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  char* memory = static_cast<char*>(mapped);
  if (mapped == MAP_FAILED || mprotect(memory + data, guard, PROT_NONE) != 0) return 1;
  std::memset(memory, 'x', data);
  for (int which = 0; which != 5; ++which) {
    if (fork() == 0) {
      pthread_attr_t attributes;
      pthread_attr_init(&attributes);
      pthread_attr_setstack(&attributes, memory + data + guard, stack);
      pthread_t thread;
      return pthread_create(&thread, &attributes, call, &which) || pthread_join(thread, nullptr);
    }
    int status;
    wait(&status);
    if (memory[0] != 'x' || std::memcmp(memory, memory + 1, data - 1) != 0) return 10 + which;
    std::printf("%d ", WIFEXITED(status) ? WEXITSTATUS(status) : -1);
  }
}
