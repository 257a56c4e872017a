// Share counts and boxes. A counted block of any kind starts with its number of shares.
#pragma once
#include "pool.hpp"

// All that the core knows of a type. The functions are null if it owns nothing.
struct crow_type {
  usize size;
  void (*copy)(void* to, const void* from, isize count) noexcept;
  void (*drop)(void* first, isize count) noexcept;
};

CROW_INLINE void crow_move_bytes(void* to, const void* from, isize count) {
  if (count > 0) __builtin_memmove(to, from, usize(count));
}

CROW_INLINE void crow_copy(void* to, const crow_type* type, const void* from, isize count) {
  if (type->copy) return type->copy(to, from, count);
  crow_move_bytes(to, from, count * isize(type->size));
}

// Twice the number of holders beyond the first, plus one for the storage of a list that has been sliced since it was
// last changed. It is not `u64`, so that storing a Crow number is known to leave it alone.
using crow_shares = long long;

CROW_INLINE void crow_share(void* block) {
  if (CROW_IS_LOCAL(block)) {
    *static_cast<crow_shares*>(block) += 2;
  } else if (CROW_CONCURRENT && block) {
    __atomic_fetch_add(static_cast<crow_shares*>(block), 2, __ATOMIC_RELAXED);
  }
}

// For a slice. The next change then takes the slow path, which lets go of storage that is far too large.
CROW_INLINE void crow_share_part(void* block) {
  crow_shares* const shares = static_cast<crow_shares*>(block);
  if (CROW_IS_LOCAL(block)) {
    *shares = (*shares | 1) + 2;
  } else if (CROW_CONCURRENT && block && __atomic_fetch_add(shares, 2, __ATOMIC_RELAXED) % 2 == 0) {
    __atomic_fetch_or(shares, 1, __ATOMIC_RELAXED);
  }
}

CROW_INLINE crow_shares crow_shares_of(const void* block) {
  const crow_shares* const shares = static_cast<const crow_shares*>(block);
  return CROW_CONCURRENT ? __atomic_load_n(shares, __ATOMIC_ACQUIRE) : *shares;
}

CROW_INLINE bool crow_has_one_holder(const void* block) {
  return CROW_MOSTLY(block) && CROW_MOSTLY(crow_shares_of(block) < 2);
}

// Whether it can be changed as it is.
CROW_INLINE bool crow_is_unique(const void* block) {
  if (CROW_MOSTLY(CROW_IS_LOCAL(block))) return CROW_MOSTLY(*static_cast<const crow_shares*>(block) == 0);
  return CROW_CONCURRENT && block && crow_shares_of(block) == 0;
}

// Gives up a share, and tells whether it was the last.
CROW_INLINE bool crow_release(void* block) {
  crow_shares* const shares = static_cast<crow_shares*>(block);
  if (CROW_IS_LOCAL(block)) return (*shares -= 2) < 0;
  return CROW_CONCURRENT && block && (crow_shares_of(block) < 2 || __atomic_fetch_sub(shares, 2, __ATOMIC_ACQ_REL) < 2);
}

// A block that nothing holds any more, and how to drop its contents and free it.
struct crow_garbage {
  void (*destroy)(void* block, const crow_type* type) noexcept;
  void* block;
  const crow_type* type;
};

// Freeing recurses only so deep. What lies deeper waits here until the outermost call is back on top.
struct crow_backlog {
  u32 depth;
  usize count, capacity;
  crow_garbage* waiting;
};

inline CROW_PER_THREAD crow_backlog crow_freeing;

CROW_API CROW_APART void crow_postpone(crow_garbage garbage) {
  crow_backlog& backlog = crow_freeing;
  if (backlog.count == backlog.capacity) {
    void* larger = __builtin_realloc(backlog.waiting, (2 * backlog.capacity + 16) * sizeof garbage);
    if (!larger) return garbage.destroy(garbage.block, garbage.type);
    backlog.waiting = static_cast<crow_garbage*>(larger);
    backlog.capacity = 2 * backlog.capacity + 16;
  }
  backlog.waiting[backlog.count++] = garbage;
}

CROW_API CROW_APART void crow_catch_up() {
  crow_backlog& backlog = crow_freeing;
  backlog.depth = 1;
  while (backlog.count != 0) {
    const crow_garbage garbage = backlog.waiting[--backlog.count];
    garbage.destroy(garbage.block, garbage.type);
  }
  __builtin_free(backlog.waiting);
  backlog = {};
}

CROW_INLINE void crow_dispose(decltype(crow_garbage::destroy) destroy, void* block, const crow_type* type) {
  if (!type->drop) return destroy(block, type);
  const u32 depth = crow_freeing.depth;
  if (CROW_RARELY(depth == 64)) return crow_postpone({destroy, block, type});
  crow_freeing.depth = depth + 1;
  destroy(block, type);
  crow_freeing.depth = depth;
  if (CROW_RARELY(crow_freeing.count != 0) && depth == 0) crow_catch_up();
}

CROW_INLINE void* crow_box_new(const crow_type* type, crow_site site) {
  void* box = crow_allocate(8 + type->size, site);
  *static_cast<crow_shares*>(box) = 0;
  return box;
}

CROW_API void crow_box_destroy(void* box, const crow_type* type) noexcept {
  if (type->drop) type->drop(static_cast<char*>(box) + 8, 1);
  crow_free(box, 8 + type->size);
}

CROW_INLINE void crow_box_drop(void* box, const crow_type* type) {
  if (crow_release(box)) crow_dispose(crow_box_destroy, box, type);
}

CROW_API CROW_APART void* crow_box_unshare(void* box, const crow_type* type, crow_site site) {
  if (!box) crow_fail_null(site);
  void* own = crow_box_new(type, site);
  crow_copy(static_cast<char*>(own) + 8, type, static_cast<char*>(box) + 8, 1);
  crow_box_drop(box, type);
  return own;
}

CROW_INLINE void* crow_box_unique(void* box, const crow_type* type, crow_site site) {
  return CROW_RARELY(!crow_is_unique(box)) ? crow_box_unshare(box, type, site) : box;
}

struct crow_erased {
  crow_shares shares;
  const crow_type* type;
};

CROW_INLINE void* crow_erased_new(const crow_type* type, crow_site site) {
  crow_erased* box = static_cast<crow_erased*>(crow_allocate(sizeof(crow_erased) + type->size, site));
  *box = {0, type};
  return box;
}

static void crow_erased_destroy(void* box, const crow_type* type) noexcept {
  if (type->drop) type->drop(static_cast<crow_erased*>(box) + 1, 1);
  crow_free(box, sizeof(crow_erased) + type->size);
}

CROW_API CROW_APART void crow_erased_dispose(void* box) {
  crow_dispose(crow_erased_destroy, box, static_cast<crow_erased*>(box)->type);
}

CROW_INLINE void crow_erased_drop(void* box) {
  if (crow_release(box)) crow_erased_dispose(box);
}

CROW_API CROW_APART void* crow_erased_unshare(void* box, crow_site site) {
  if (!box) return box;
  crow_erased* shared = static_cast<crow_erased*>(box);
  crow_erased* own = static_cast<crow_erased*>(crow_erased_new(shared->type, site));
  crow_copy(own + 1, shared->type, shared + 1, 1);
  crow_erased_drop(box);
  return own;
}

CROW_INLINE void* crow_erased_unique(void* box, crow_site site) {
  return CROW_RARELY(!crow_is_unique(box)) ? crow_erased_unshare(box, site) : box;
}
