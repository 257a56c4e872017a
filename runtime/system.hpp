// What `std/` calls: bytes, descriptors, the environment, the clock and mathematics.
#pragma once
#include "process.hpp"

#include <unistd.h>

// The two ranges are apart. Unlike a move, a copy of a known size needs no call.
CROW_INLINE void crow_copy_bytes(void* to, const void* from, isize count) {
  __builtin_memcpy(to, from, usize(count));
}

CROW_INLINE void crow_zero_bytes(void* first, isize count) {
  __builtin_memset(first, 0, usize(count));
}

CROW_INLINE void crow_prefetch(const void* address) {
  __builtin_prefetch(address);
}

CROW_INLINE bool crow_same_bytes(const void* a, const void* b, isize count) {
  return count == 0 || __builtin_memcmp(a, b, usize(count)) == 0;
}

#include <string.h>
CROW_API isize crow_find_bytes(const u8* text, isize len, const u8* pattern, isize pattern_len) {
  if (pattern_len == 0) return 0;
  if (pattern_len > len) return -1;
  const void* found =
      pattern_len == 1 ? memchr(text, *pattern, usize(len)) : memmem(text, usize(len), pattern, usize(pattern_len));
  return found ? static_cast<const u8*>(found) - text : -1;
}

CROW_INLINE usize crow_strlen(const void* text) {
  return __builtin_strlen(static_cast<const char*>(text));
}

#include <stdlib.h>
CROW_API f64 crow_strtod(const void* text) {
  return strtod(static_cast<const char*>(text), nullptr);
}

static isize crow_print_now(int stream, const void* text, bool ends_line) {
  const isize count = isize(crow_strlen(text));
  crow_print_bytes(stream, text, count);
  crow_print_bytes(stream, "\n", ends_line);
  crow_flush();
  return count + ends_line;
}

CROW_API isize crow_print_str(const void* text) {
  return crow_print_now(1, text, false);
}

CROW_API isize crow_println_str(const void* text) {
  return crow_print_now(1, text, true);
}

CROW_API isize crow_eprint_str(const void* text) {
  return crow_print_now(2, text, false);
}

// A prompt is shown before its answer is awaited.
CROW_API isize crow_fd_read(int fd, void* buffer, usize count) {
  if (fd == STDIN_FILENO) crow_flush();
  return read(fd, buffer, count);
}

CROW_API isize crow_fd_write(int fd, const void* data, usize count) {
  crow_flush();
  return write(fd, data, count);
}

#include <fcntl.h>
CROW_API int crow_fd_open(const void* path, int flags, u32 mode) {
  return open(static_cast<const char*>(path), flags, mode);
}

CROW_API int crow_fd_close(int fd) {
  if (fd == STDOUT_FILENO) crow_flush();
  return close(fd);
}

CROW_API int crow_getpid() {
  return getpid();
}

CROW_API int crow_getppid() {
  return getppid();
}

CROW_INLINE int crow_argument_count() {
  return crow_argc;
}

CROW_INLINE u8* crow_argument(int index) {
  return reinterpret_cast<u8*>(crow_argv[index]);
}

#include <stdlib.h>
CROW_API u8* crow_getenv(const void* name) {
  return reinterpret_cast<u8*>(getenv(static_cast<const char*>(name)));
}

#include <time.h>
CROW_API f64 crow_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return f64(now.tv_sec) + f64(now.tv_nsec) / 1e9;
}

// A C++ compiler that sees a constant argument rounds the result by its own rule, not as the C library does.
CROW_INLINE f64 crow_unforeseen(f64 x) {
  const volatile f64 hidden = x;
  return hidden;
}

CROW_INLINE f64 crow_sqrt(f64 x) {
  return __builtin_sqrt(x);
}

CROW_INLINE f64 crow_floor(f64 x) {
  return __builtin_floor(x);
}

CROW_INLINE f64 crow_ceil(f64 x) {
  return __builtin_ceil(x);
}

CROW_INLINE f64 crow_round(f64 x) {
  return __builtin_round(x);
}

CROW_INLINE f64 crow_exp(f64 x) {
  return __builtin_exp(crow_unforeseen(x));
}

CROW_INLINE f64 crow_log(f64 x) {
  return __builtin_log(crow_unforeseen(x));
}

CROW_INLINE f64 crow_log2(f64 x) {
  return __builtin_log2(crow_unforeseen(x));
}

CROW_INLINE f64 crow_sin(f64 x) {
  return __builtin_sin(crow_unforeseen(x));
}

CROW_INLINE f64 crow_cos(f64 x) {
  return __builtin_cos(crow_unforeseen(x));
}

CROW_INLINE f64 crow_tan(f64 x) {
  return __builtin_tan(crow_unforeseen(x));
}

CROW_INLINE f64 crow_pow(f64 x, f64 y) {
  return __builtin_pow(crow_unforeseen(x), crow_unforeseen(y));
}

CROW_INLINE f64 crow_atan2(f64 y, f64 x) {
  return __builtin_atan2(crow_unforeseen(y), x);
}

CROW_INLINE int crow_count_ones(u64 bits) {
  return __builtin_popcountll(bits);
}

CROW_INLINE int crow_leading_zeros(u64 bits) {
  return bits == 0 ? 64 : __builtin_clzll(bits);
}

CROW_INLINE int crow_trailing_zeros(u64 bits) {
  return bits == 0 ? 64 : __builtin_ctzll(bits);
}
