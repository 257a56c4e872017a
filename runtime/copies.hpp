// `--report-copies`: counts the bytes that each line of the source copies because a list was shared.
#pragma once
#include "list.hpp"
#include "process.hpp"

struct crow_copier {
  crow_copier* next;
  const char* line;
  int line_length;
  unsigned long long bytes, copies;
};

constexpr usize crow_copier_buckets = 1024;

static crow_copier* crow_copiers[crow_copier_buckets];

static bool crow_copiers_are_locked;

static void crow_lock_copiers() {
  while (__atomic_test_and_set(&crow_copiers_are_locked, __ATOMIC_ACQUIRE)) continue;
}

static void crow_count_copy(usize bytes, crow_site site) {
  const char* const line = site ? site : "(formatting):";
  int length = 0;
  for (int at = 0; line[at] != 0 && line[at] != '\n'; ++at) {
    if (line[at] == ':') length = at;
  }
  usize hash = 0;
  for (int at = 0; at < length; ++at) hash = 31 * hash + u8(line[at]);
  crow_lock_copiers();
  crow_copier** link = &crow_copiers[hash % crow_copier_buckets];
  while (*link && ((*link)->line_length != length || __builtin_memcmp((*link)->line, line, usize(length)) != 0)) {
    link = &(*link)->next;
  }
  if (!*link) *link = static_cast<crow_copier*>(__builtin_calloc(1, sizeof(crow_copier)));
  if (crow_copier* const copier = *link) *copier = {copier->next, line, length, copier->bytes + bytes, copier->copies + 1};
  __atomic_clear(&crow_copiers_are_locked, __ATOMIC_RELEASE);
}

#include <stdio.h>
static CROW_SELDOM void crow_show_copiers() {
  crow_flush();
  crow_lock_copiers();
  for (int shown = 0; shown < 20; ++shown) {
    crow_copier* most = nullptr;
    for (crow_copier* copier : crow_copiers) {
      for (; copier; copier = copier->next) {
        if (copier->bytes > (most ? most->bytes : 0)) most = copier;
      }
    }
    if (shown == 0) fputs(most ? "lines that copied most:\n" : "no shared list was copied\n", stderr);
    if (!most) break;
    fprintf(stderr, "  %.*s: %llu bytes in %llu %s\n", most->line_length, most->line, most->bytes, most->copies,
            most->copies == 1 ? "copy" : "copies");
    most->bytes = 0;
  }
  __atomic_clear(&crow_copiers_are_locked, __ATOMIC_RELEASE);
}

CROW_API CROW_SELDOM void crow_report_copies() {
  crow_on_copy = crow_count_copy;
  crow_c_atexit(crow_show_copiers);
}
