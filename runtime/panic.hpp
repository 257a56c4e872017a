// Panics, and the failure path of each run-time check. None of these allocates in a program.
#pragma once
#include "stream.hpp"

#include <stdio.h>
#include <unistd.h>

CROW_API void crow_report_panic(const void* message, isize count, crow_site site) {
  crow_send(stdout, "", 0, true);
  crow_send(stderr, "panic: ", 7, true);
  crow_send(stderr, count != 0 ? message : "", count, true);
  crow_send(stderr, "\n  at ", site ? 6 : 0, true);
  if (site) crow_send(stderr, site, isize(__builtin_strlen(site)), true);
  crow_send(stderr, "\n", 1, true);
  fflush(nullptr);
}

// Only a debug build defines these: see `cpp-templates/debug/callers.cpp`.
void crow_debug_hook() noexcept CROW_SYMBOL("crow_debug_panic");
usize crow_debug_overflow_hook(const void* registers, usize own_stack) noexcept CROW_SYMBOL("crow_debug_overflow");

CROW_API CROW_FAILS void crow_die(const void* message, isize count, crow_site site) {
  // Of several threads that fail at once, only the first is heard.
  if (CROW_CONCURRENT) crow_lock_stream(stdout);
  crow_report_panic(message, count, site);
#ifdef CROW_LISTS_CALLERS
  crow_debug_hook();
#endif
  _exit(101);
}

// What a library throws. Whoever catches it frees the message, which is null if there was no room for it.
struct crow_failure {
  char* message;
  isize count;
  crow_site site;
  // What a host's callback has thrown, on its way back to the host.
  void* thrown;
};

using crow_handler = void (*)();

// Set in a round of `std/parallel`. It returns only if no lower round panics.
static CROW_PER_THREAD crow_handler crow_before_panic;

CROW_API CROW_FAILS void crow_panic_bytes(const void* message, isize count, crow_site site) {
#if defined(CROW_UNWINDS)
  char* copy = static_cast<char*>(__builtin_malloc(usize(count) + 1));
  if (copy && count != 0) __builtin_memcpy(copy, message, usize(count));
  throw crow_failure{copy, count, site, nullptr};
#elif defined(CROW_LIBRARY)
  crow_report_panic(message, count, site);
  __builtin_abort();
#else
  if (CROW_CONCURRENT && crow_before_panic) crow_before_panic();
  crow_die(message, count, site);
#endif
}

static CROW_FAILS void crow_fail(crow_site site, const char* format, ...) {
  char message[160];
  __builtin_va_list values;
  __builtin_va_start(values, format);
  const int count = vsnprintf(message, sizeof message, format, values);
  __builtin_va_end(values);
  crow_panic_bytes(message, count < int(sizeof message) ? count : int(sizeof message) - 1, site);
}

struct crow_numeral {
  char text[24];
};

static crow_numeral crow_show(i64 value, bool is_signed) {
  crow_numeral numeral;
  snprintf(numeral.text, sizeof numeral.text, is_signed ? "%lld" : "%llu", static_cast<long long>(value));
  return numeral;
}

CROW_API CROW_FAILS void crow_fail_overflow(i64 left, int op, i64 right, bool is_signed, crow_site site) {
  crow_fail(site, "integer overflow: %s %c %s", crow_show(left, is_signed).text, op,
            crow_show(right, is_signed).text);
}

CROW_API CROW_FAILS void crow_fail_negate(i64 value, bool is_signed, crow_site site) {
  crow_fail(site, "integer overflow: -(%s)", crow_show(value, is_signed).text);
}

CROW_API CROW_FAILS void crow_fail_division(i64 left, int op, bool is_signed, crow_site site) {
  crow_fail(site, "division by zero: %s %c 0", crow_show(left, is_signed).text, op);
}

CROW_API CROW_FAILS void crow_fail_shift(i64 count, bool is_signed, int bits, crow_site site) {
  crow_fail(site, "shift out of range: the count is %s but the width is %d", crow_show(count, is_signed).text,
            bits);
}

CROW_API CROW_FAILS void crow_fail_range(i64 value, bool is_signed, int bits, bool to_signed, crow_site site) {
  crow_fail(site, "value out of range: %s does not fit in %c%d", crow_show(value, is_signed).text,
            to_signed ? 'i' : 'u', bits);
}

CROW_API CROW_FAILS void crow_fail_index(i64 index, bool is_signed, isize len, crow_site site) {
  crow_fail(site, "index out of bounds: the index is %s but the length is %td", crow_show(index, is_signed).text,
            len);
}

CROW_API CROW_FAILS void crow_fail_slice(isize start, isize end, isize len, crow_site site) {
  crow_fail(site, "index out of bounds: the range is %td..%td but the length is %td", start, end, len);
}

CROW_API CROW_FAILS void crow_fail_count(isize count, crow_site site) {
  crow_fail(site, "value out of range: the count is %td", count);
}

CROW_API CROW_FAILS void crow_fail_null(crow_site site) {
  crow_fail(site, "null pointer");
}

CROW_API CROW_FAILS void crow_fail_memory(usize count, usize size, crow_site site) {
  if (size == 1) crow_fail(site, "out of memory: no room for %zu bytes", count);
  crow_fail(site, "out of memory: no room for %zu elements of %zu bytes", count, size);
}
