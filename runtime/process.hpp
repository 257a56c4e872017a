// The life of the process: its start, its output and its end.
#pragma once
#include "pool.hpp"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

inline int crow_argc;

inline char** crow_argv;

// After a write that has failed.
[[maybe_unused]] static bool crow_has_reader_gone() {
  return errno == EPIPE;
}

// Where SIGPIPE is ignored, a program whose reader has gone stops as quietly as it would by the signal.
static CROW_FAILS void crow_fail_output(FILE* file) {
#ifndef CROW_LIBRARY
  if (crow_has_reader_gone()) _exit(141);
#endif
  crow_fail(nullptr, "cannot write to standard %s: %s", file == stdout ? "output" : "error", crow_c_strerror(errno));
}

CROW_API CROW_SELDOM void crow_flush() {
  if (!crow_send(stdout, "", 0, true)) crow_fail_output(stdout);
}

CROW_API CROW_APART void crow_print_bytes(int stream, const void* data, isize count) {
  if (count == 0) return;
  if (stream == 2) crow_flush();
  FILE* file = stream == 2 ? stderr : stdout;
#ifdef CROW_LIBRARY
  const bool at_once = true;  // The host may have a buffer of its own.
#else
  const bool at_once = stream == 2;
#endif
  if (!crow_send(file, data, count, at_once)) crow_fail_output(file);
}

// The system keeps only the low 8 bits, which must not turn a failure into success.
CROW_API int crow_exit_status(int code) {
  return code & 255 ? code & 255 : code != 0;
}

// Declared here because <stdlib.h> is slow to compile.
[[noreturn]] void crow_c_exit(int status) noexcept CROW_SYMBOL("exit");

int crow_c_atexit(void (*handler)()) noexcept CROW_SYMBOL("atexit");

// A leak checker would mistake what the abandoned frames hold for leaks.
CROW_API CROW_FAILS void crow_exit(int code) {
  crow_flush();
#ifdef CROW_SANITIZED
  fflush(nullptr);
  _exit(crow_exit_status(code));
#else
  crow_c_exit(crow_exit_status(code));
#endif
}

#include <signal.h>
static struct sigaction crow_earlier_handler;

// Of a thread that the runtime has started. The size includes the guard below the stack.
static CROW_PER_THREAD usize crow_stack_top;

static CROW_PER_THREAD usize crow_stack_size;

// The stack has overflowed if nothing is mapped at an address within its limit, or above the main thread's stack
// pointer. Where that is not known, a frame may be gigabytes long.
#include <sys/resource.h>
static CROW_SELDOM void crow_on_fault(int number, siginfo_t* fault, [[maybe_unused]] void* interrupted) {
  const usize top = usize(crow_argv), depth = top - usize(fault->si_addr);
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__) || defined(__i386__))
  const ucontext_t* context = static_cast<ucontext_t*>(interrupted);
#if defined(__x86_64__)
  const usize reach = top - usize(context->uc_mcontext.gregs[REG_RSP]);
#elif defined(__i386__)
  const usize reach = top - usize(context->uc_mcontext.gregs[REG_ESP]);
#else
  const usize reach = top - usize(context->uc_mcontext.sp);
#endif
  const bool is_in_frame = context->uc_stack.ss_size != 0 && u64(reach) >> 40 == 0 && depth < reach + (1 << 16);
  rlimit limit;
  const bool is_in_limit =
      getrlimit(RLIMIT_STACK, &limit) == 0 && u64(limit.rlim_cur) >> 40 == 0 && depth < limit.rlim_cur + (1 << 16);
  // An emulator maps a guard page where Linux leaves a gap.
  const bool is_overflow = fault->si_code == SEGV_MAPERR ? is_in_frame || is_in_limit : is_in_frame && is_in_limit;
#else
  const bool is_overflow = depth >> (sizeof depth == 8 ? 34 : 26) == 0;
#endif
  if (is_overflow || crow_stack_top - usize(fault->si_addr) < crow_stack_size) crow_die("stack overflow", 14, nullptr);
  sigaction(number, &crow_earlier_handler, nullptr);
  // A real fault happens again on return, and so reaches that handler with its address.
  if (fault->si_code <= 0) raise(number);
}

// By default glibc hands a large freed list back to the system at once, and the next one pays for each page again.
static CROW_SELDOM void crow_keep_freed_memory() {
#if defined(__GLIBC__) && !defined(CROW_SANITIZED)
  const int trim_threshold = -1, mmap_threshold = -3;
  crow_c_mallopt(trim_threshold, 64 << 20);
  crow_c_mallopt(mmap_threshold, 32 << 20);
#endif
}

// The C library's own flush at exit ignores failures. Its `printf` may also have lost what Crow had printed.
static CROW_SELDOM void crow_finish_output() {
  crow_flush();
  if (ferror(stdout)) crow_fail(nullptr, "cannot write to standard output");
}

// This is `std::set_terminate`. It is weak, so that a program without C++ of its own needs no C++ library.
crow_handler crow_cpp_set_terminate(crow_handler handler) noexcept CROW_SYMBOL("_ZSt13set_terminatePFvvE")
    __attribute__((weak));

static crow_handler crow_earlier_terminate;

// An exception has come out of a C function. The C++ library's own handler describes it, and then aborts.
static CROW_SELDOM void crow_on_terminate() {
  crow_send(stdout, "", 0, true);
  crow_send(stderr, "panic: ", 7, true);
  fflush(nullptr);
  signal(SIGABRT, [](int) { _exit(101); });
  crow_earlier_terminate();
}

// Gives this thread a stack on which to handle the overflow of its own.
#include <signal.h>
static CROW_SELDOM void crow_set_spare_stack(char* memory, usize size) {
  stack_t stack{};
  stack.ss_size = size;
  stack.ss_sp = memory;
  // A sanitizer has set one up already, and will want to unmap it.
  stack_t earlier{};
  if (sigaltstack(nullptr, &earlier) != 0 || earlier.ss_flags & SS_DISABLE) sigaltstack(&stack, nullptr);
}

CROW_API CROW_SELDOM void crow_start(int argc, char** argv) {
  crow_argc = argc;
  crow_argv = argv;
  crow_keep_freed_memory();
#ifdef __ELF__
  if (crow_cpp_set_terminate) crow_earlier_terminate = crow_cpp_set_terminate(crow_on_terminate);
#endif
  crow_c_atexit(crow_finish_output);
  static char spare_stack[1 << 16];
  crow_set_spare_stack(spare_stack, sizeof spare_stack);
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
