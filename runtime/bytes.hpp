// Comparing and hashing strings, and the seed of all hashes.
#pragma once
#include "list.hpp"
#include "wide.hpp"

constexpr crow_type crow_byte_type = {1, nullptr, nullptr};

CROW_INLINE u64 crow_load(const u8* bytes, usize count) {
  u64 word = 0;
  __builtin_memcpy(&word, bytes, count);
  return word;
}

// A word that holds each of 1 to 8 bytes at least once, without a loop.
CROW_INLINE u64 crow_load_short(const u8* bytes, usize count) {
  if (count >= 4) return crow_load(bytes, 4) << 32 | crow_load(bytes + count - 4, 4);
  return u64(bytes[0]) << 16 | u64(bytes[count / 2]) << 8 | bytes[count - 1];
}

CROW_INLINE bool crow_bytes_equal(const crow_list* a, const crow_list* b) {
  const usize len = usize(a->len);
  if (a->len != b->len) return false;
  if (len == 0) return true;
  if (len > 8) return __builtin_memcmp(a->data, b->data, len) == 0;
  return crow_load_short(static_cast<u8*>(a->data), len) == crow_load_short(static_cast<u8*>(b->data), len);
}

// Four bytes as a number that sorts as they do.
CROW_INLINE u64 crow_load_sorting(const u8* bytes) {
  return u32(bytes[0]) << 24 | u32(bytes[1]) << 16 | u32(bytes[2]) << 8 | bytes[3];
}

// Most strings differ within their first 8 bytes, which are compared without a call.
CROW_INLINE int crow_bytes_compare(const crow_list* a, const crow_list* b) {
  const usize common = usize(a->len < b->len ? a->len : b->len);
  if (common >= 4) {
    const u8 *left = static_cast<u8*>(a->data), *right = static_cast<u8*>(b->data);
    const usize second = (common < 8 ? common : 8) - 4;
    const u64 x = crow_load_sorting(left) << 32 | crow_load_sorting(left + second);
    const u64 y = crow_load_sorting(right) << 32 | crow_load_sorting(right + second);
    if (x != y) return 1 - 2 * (x < y);
  }
  const int order = common == 0 ? 0 : __builtin_memcmp(a->data, b->data, common);
  return order != 0 ? order : (a->len > b->len) - (a->len < b->len);
}

// The folded multiplication of Wang Yi's wyhash.
CROW_INLINE u64 crow_mix(u64 a, u64 b) {
  const crow_u128 product = crow_u128(a) * b;
  return u64(product) ^ u64(product >> 64);
}

// Zero until the first key goes into a map. No hash is kept before that, so hashing itself needs no test.
inline unsigned long long crow_seed;

CROW_INLINE u64 crow_hash_seed() {
#ifdef CROW_THREADS
  return __atomic_load_n(&crow_seed, __ATOMIC_RELAXED);
#else
  return crow_seed;
#endif
}

// Linux gives each process 16 random bytes; elsewhere, the C library is loaded at a random address.
#include <stdio.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif
static u64 crow_process_entropy() {
  u64 seed = crow_mix(u64(&fflush), 0x2d358dccaa6c78a5u);
#ifdef __linux__
  if (const u8* random = reinterpret_cast<const u8*>(getauxval(AT_RANDOM))) {
    seed = crow_mix(crow_load(random, 8), crow_load(random + 8, 8));
  }
#endif
  return seed;
}

// Of threads that race to set it, the first wins.
CROW_API CROW_APART void crow_draw_seed() {
  unsigned long long unset = 0;
  __atomic_compare_exchange_n(&crow_seed, &unset, crow_process_entropy() | 1, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

CROW_INLINE void crow_seed_hashes() {
  if (CROW_RARELY(crow_hash_seed() == 0)) crow_draw_seed();
}

CROW_API u64 crow_hash_range(const u8* bytes, usize len) {
  u64 state = crow_hash_seed() + len, word = 0;
  if (len > 8) {
    const u8* last = bytes + len - 8;
    for (; bytes < last; bytes += 8) state = crow_mix(state ^ crow_load(bytes, 8), 0x8bb84b93962eacc9u);
    word = crow_load(last, 8);
  } else if (len != 0) {
    word = crow_load_short(bytes, len);
  }
  return crow_mix(crow_mix(state ^ word, 0x8bb84b93962eacc9u) + len, 0x4b33a62ed433d4a3u);
}

CROW_INLINE u64 crow_bytes_hash(const crow_list* text) {
  return crow_hash_range(static_cast<u8*>(text->data), usize(text->len));
}

CROW_API void crow_bytes_terminated(crow_list* out, const crow_list* text, crow_site site) {
  if (text->len != 0 && __builtin_memchr(text->data, 0, usize(text->len))) {
    crow_fail(site, "a string with a NUL in it cannot be a C string");
  }
  u8* bytes = static_cast<u8*>(crow_list_new(out, &crow_byte_type, text->len + 1, site));
  crow_move_bytes(bytes, text->data, text->len);
  bytes[--out->len] = 0;
}

CROW_API void crow_bytes_assign(crow_list* text, const char* bytes, isize count, crow_site site) {
  crow_list old = *text;
  crow_move_bytes(crow_list_new(text, &crow_byte_type, count, site), bytes, count);
  crow_list_drop(&old, &crow_byte_type);
}
