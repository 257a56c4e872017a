// What `std/` calls: bytes, descriptors, the environment, the clock and mathematics.
#pragma once
#include "bytes.hpp"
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
static const void* crow_search(const u8* text, usize len, const u8* pattern, usize pattern_len) {
  return memmem(text, len, pattern, pattern_len);
}

// -1 if it is not there.
CROW_INLINE isize crow_find_byte(const u8* text, isize len, u8 byte) {
#ifdef __SSE2__
  // Most lines end within 64 bytes. `memchr` branches on where, which the processor cannot predict.
  if (len >= 64) {
    using Chunk = char __attribute__((vector_size(16)));
    const auto matches = [&](int at) {
      Chunk chunk;
      __builtin_memcpy(&chunk, text + at, sizeof chunk);
      return u64(u32(__builtin_ia32_pmovmskb128(chunk == char(byte)))) << at;
    };
    if (const u64 bits = matches(0) | matches(16) | matches(32) | matches(48)) return __builtin_ctzll(bits);
  }
#endif
  const void* found = len > 0 ? __builtin_memchr(text, byte, usize(len)) : nullptr;
  return found ? static_cast<const u8*>(found) - text : -1;
}

#include <string.h>
CROW_API isize crow_find_bytes(const u8* text, isize len, const u8* pattern, isize pattern_len) {
  if (pattern_len == 0) return 0;
  if (pattern_len > len) return -1;
  if (pattern_len == 1) return crow_find_byte(text, len, *pattern);
  // The full search first builds a table, which costs more than finding a match that is near.
  isize from = 0;
  for (int tries = 0; tries < 4; ++tries, ++from) {
    const isize skipped = crow_find_byte(text + from, len - pattern_len + 1 - from, *pattern);
    if (skipped < 0) return -1;
    from += skipped;
    if (__builtin_memcmp(text + from, pattern, usize(pattern_len)) == 0) return from;
  }
  if (pattern_len > len - from) return -1;
  const void* found = crow_search(text + from, usize(len - from), pattern, usize(pattern_len));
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

CROW_INLINE bool crow_is_windows() {
#ifdef _WIN32
  return true;
#else
  return false;
#endif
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
static f64 crow_read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return f64(now.tv_sec) + f64(now.tv_nsec) / 1e9;
}

CROW_API f64 crow_now() {
  return crow_read_clock(CLOCK_MONOTONIC);
}

// A C++ compiler that sees a constant argument rounds the result by its own rule, not as the C library does.
CROW_INLINE f64 crow_unforeseen(f64 x) {
  const volatile f64 hidden = x;
  return hidden;
}

CROW_INLINE f64 crow_sqrt(f64 x) {
  return __builtin_sqrt(x);
}

CROW_INLINE f64 crow_fabs(f64 x) {
  return __builtin_fabs(x);
}

CROW_INLINE f64 crow_floor(f64 x) {
  return __builtin_floor(x);
}

CROW_INLINE f64 crow_ceil(f64 x) {
  return __builtin_ceil(x);
}

CROW_INLINE f64 crow_round(f64 x) {
#ifdef __MINGW32__
  // MinGW's `round` takes the float just below a half for a half.
  const f64 whole = __builtin_trunc(x);
  return __builtin_fabs(x - whole) >= 0.5 ? whole + __builtin_copysign(1.0, x) : whole;
#else
  return __builtin_round(x);
#endif
}

CROW_INLINE f64 crow_trunc(f64 x) {
  return __builtin_trunc(x);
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

CROW_INLINE f64 crow_log10(f64 x) {
  return __builtin_log10(crow_unforeseen(x));
}

CROW_INLINE f64 crow_asin(f64 x) {
  return __builtin_asin(crow_unforeseen(x));
}

CROW_INLINE f64 crow_acos(f64 x) {
  return __builtin_acos(crow_unforeseen(x));
}

CROW_INLINE f64 crow_atan(f64 x) {
  return __builtin_atan(crow_unforeseen(x));
}

CROW_INLINE f64 crow_hypot(f64 x, f64 y) {
  return __builtin_hypot(crow_unforeseen(x), y);
}

CROW_INLINE f64 crow_fmod(f64 x, f64 y) {
  return __builtin_fmod(x, y);
}

CROW_INLINE f64 crow_pow(f64 x, f64 y) {
  if (y == 2) return x * x;
  return __builtin_pow(crow_unforeseen(x), crow_unforeseen(y));
}

CROW_INLINE f64 crow_atan2(f64 y, f64 x) {
  return __builtin_atan2(crow_unforeseen(y), x);
}

CROW_INLINE u64 crow_to_bits(f64 x) {
  u64 bits;
  crow_copy_bytes(&bits, &x, 8);
  return bits;
}

CROW_INLINE f64 crow_from_bits(u64 bits) {
  f64 x;
  crow_copy_bytes(&x, &bits, 8);
  return x;
}

// The float nearest to `digits` times ten to a power within 27 of zero, for which the power of five fits a `u64`.
CROW_API f64 crow_scale_decimal(u64 digits, int exponent) {
  u64 fives = 1;
  for (u64 left = u64(exponent < 0 ? -exponent : exponent), square = 5; left != 0; left >>= 1, square *= square) {
    if (left & 1) fives *= square;
  }
  f64 value;
  if (exponent >= 0) {
    value = f64(crow_u128(digits) * fives);
  } else if ((digits | fives) >> 53 == 0 || digits == 0) {
    value = f64(digits) / f64(fives);
  } else {
    // A quotient of 62 or 63 bits, the last of which tells of a remainder, is rounded as the true one would be.
    const int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(fives);
    const crow_u128 scaled = crow_u128(digits) << shift;
    const u64 quotient = u64(scaled / fives);
    value = f64(i64(quotient | (crow_u128(quotient) * fives != scaled)));
    exponent -= shift;
  }
  return value * crow_from_bits(u64(1023 + exponent) << 52);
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
