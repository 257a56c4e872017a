// The life of the process: its start, its output and its end.
#pragma once
#include "base.hpp"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

inline int crow_argc;

inline char** crow_argv;

// Where SIGPIPE is ignored, a program whose reader has gone must still stop. A library leaves that to its host.
static void crow_output_failed() {
#ifndef CROW_LIBRARY
  if (errno == EPIPE) _exit(141);
#endif
}

CROW_API void crow_flush() {
  if (fflush(stdout) != 0) crow_output_failed();
}

// Output goes through the C library's own buffer, which keeps the two in order.
CROW_API void crow_print_bytes(int stream, const void* data, isize count) {
  if (count == 0) return;
  if (stream == 2) crow_flush();
  FILE* file = stream == 2 ? stderr : stdout;
#if defined(__GLIBC__) && !defined(CROW_THREADS)
  const usize written = fwrite_unlocked(data, 1, usize(count), file);
#else
  const usize written = fwrite(data, 1, usize(count), file);
#endif
  if (written != usize(count)) crow_output_failed();
#ifdef CROW_LIBRARY
  crow_flush();  // The host may have a buffer of its own.
#endif
}

// Declared here because <stdlib.h> is slow to compile.
[[noreturn]] void crow_c_exit(int status) noexcept CROW_SYMBOL("exit");

// A leak checker would mistake what the abandoned frames hold for leaks.
CROW_API CROW_FAILS void crow_exit(int status) {
#ifdef CROW_SANITIZED
  fflush(nullptr);
  _exit(status & 255);
#else
  crow_c_exit(status & 255);
#endif
}

#include <signal.h>
static struct sigaction crow_earlier_handler;

// A frame may be gigabytes long, so any fault that far below the top of the stack counts as an overflow.
static void crow_on_fault(int number, siginfo_t* fault, void*) {
  if (usize(crow_argv) - usize(fault->si_addr) > usize(1) << 34) {
    sigaction(number, &crow_earlier_handler, nullptr);
    raise(number);
    return;
  }
  fflush(nullptr);
  fputs("panic: stack overflow\n", stderr);
  _exit(101);
}

// Declared here because <malloc.h> is not portable.
int crow_c_mallopt(int option, int value) noexcept CROW_SYMBOL("mallopt");

// By default glibc hands a large freed list back to the system at once, and the next one pays for each page again.
static void crow_keep_freed_memory() {
#if defined(__GLIBC__) && !defined(CROW_SANITIZED)
  const int trim_threshold = -1, mmap_threshold = -3;
  crow_c_mallopt(trim_threshold, 64 << 20);
  crow_c_mallopt(mmap_threshold, 32 << 20);
#endif
}

CROW_API void crow_start(int argc, char** argv) {
  crow_argc = argc;
  crow_argv = argv;
  crow_keep_freed_memory();
  static char spare_stack[1 << 16];
  stack_t stack{};
  stack.ss_size = sizeof spare_stack;
  stack.ss_sp = spare_stack;
  // A sanitizer has set one up already, and will want to unmap it.
  stack_t earlier{};
  if (sigaltstack(nullptr, &earlier) != 0 || earlier.ss_flags & SS_DISABLE) sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = crow_on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &crow_earlier_handler);
}

#include <stdlib.h>
CROW_API int crow_test_number() {
  const char* number = getenv("CROW_TEST");
  return number ? atoi(number) : -1;
}
