// The storage of lists and strings: shared by copies and slices, and copied by the first change.
//
// The slow paths take a list by value and return its location, so that the address of a local list never escapes and
// its fields can stay in registers.
#pragma once
#include "memory.hpp"

// The elements follow. No list sees any beyond `limit`, and the only holder may add more up to there.
//
// If they own anything, all up to `end` are alive, whichever of them a list can see, and `limit` ends the block. If
// not, `end` ends the block, and a holder that reaches a `limit` short of it may move that on, though it shares.
// Without an `end`, the elements are plain data that a host has lent, which is neither moved nor freed.
struct crow_storage {
  crow_shares shares;
  char* end;
  char* limit;
};

#if __SIZEOF_POINTER__ == 8
using crow_length = long long;
#else
using crow_length = long;
#endif

// The length is not an `isize`, so that storing a Crow number is known to leave it alone.
struct crow_list {
  void* data;
  crow_length len;
  crow_storage* owner;
};

// All of a list but its length, which two registers can return. A whole list would be stored by words and
// loaded as a vector, which stalls.
struct crow_location {
  void* data;
  crow_storage* owner;
};

CROW_INLINE char* crow_list_end(const crow_list* list, const crow_type* type) {
  return static_cast<char*>(list->data) + usize(list->len) * type->size;
}

static usize crow_block_size(const crow_storage* storage, const crow_type* type) {
  return usize((type->drop ? storage->limit : storage->end) - reinterpret_cast<const char*>(storage));
}

static void crow_storage_free(crow_storage* storage, const crow_type* type) {
  crow_free(storage, crow_block_size(storage, type));
}

static void crow_drop_between(char* first, char* end, const crow_type* type) {
  if (type->drop && first != end) type->drop(first, (end - first) / isize(type->size));
}

static void crow_storage_destroy(void* block, const crow_type* type) noexcept {
  crow_storage* storage = static_cast<crow_storage*>(block);
  if (!storage->end) return void(storage->limit = nullptr);
  crow_drop_between(reinterpret_cast<char*>(storage + 1), storage->end, type);
  crow_storage_free(storage, type);
}

CROW_API CROW_APART void crow_storage_dispose(crow_storage* storage, const crow_type* type) {
  crow_dispose(crow_storage_destroy, storage, type);
}

CROW_INLINE void crow_list_drop(crow_list* list, const crow_type* type) {
  if (crow_release(list->owner)) crow_storage_dispose(list->owner, type);
}

static usize crow_storage_size(usize capacity, const crow_type* type, crow_site site) {
  usize bytes;
  if (__builtin_mul_overflow(capacity, type->size, &bytes) || bytes > crow_largest_block) {
    crow_fail_memory(capacity, type->size, site);
  }
  return (sizeof(crow_storage) + bytes + 7) / 8 * 8;
}

static crow_location crow_list_in(void* block, usize size, isize len, const crow_type* type) {
  char* first = static_cast<char*>(block) + sizeof(crow_storage);
  crow_storage* storage = static_cast<crow_storage*>(block);
  char* const limit = static_cast<char*>(block) + size;
  *storage = {0, type->drop ? first + usize(len) * type->size : limit, limit};
  return {first, storage};
}

CROW_API void crow_storage_shorten(crow_storage* storage, char* end, const crow_type* type) {
  crow_drop_between(end, storage->end, type);
  storage->end = end;
}

// Moves the elements of the only holder of some storage to `to`, and drops those that it cannot see.
static void crow_list_move_out(void* to, const crow_list* list, const crow_type* type) {
  crow_drop_between(reinterpret_cast<char*>(list->owner + 1), static_cast<char*>(list->data), type);
  crow_drop_between(crow_list_end(list, type), list->owner->end, type);
  if (to != list->data) crow_move_bytes(to, list->data, list->len * isize(type->size));
}

using crow_copy_observer = void (*)(usize bytes, crow_site site);

// Told of each copy that sharing causes, in a program that was built with `--report-copies`.
inline crow_copy_observer crow_on_copy;

// Storage of this size is kept however little of it is in use.
constexpr usize crow_largest_kept = 4096;

// A shorter list is cheaper to copy than to extend through the slow path.
constexpr usize crow_shortest_extended = 256;

static bool crow_is_wasteful(const crow_storage* storage, const crow_type* type, usize needed) {
  const usize held = crow_block_size(storage, type);
  return crow_shares_of(storage) % 2 != 0 && held > crow_largest_kept && needed < held / 4;
}

// Takes the room after a list of plain elements, unless another holder has it.
static bool crow_list_claim(const crow_list* list, const crow_type* type, usize bytes) {
  char* end = crow_list_end(list, type);
  return usize(list->owner->end - end) >= bytes &&
         __atomic_compare_exchange_n(&list->owner->limit, &end, end + bytes, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

// Gives the same elements with room for `more`, in unshared storage unless they are about to be `added` at the end.
// If it panics, nothing has changed.
static crow_location crow_list_regrown(crow_list list, const crow_type* type, isize more, bool added, crow_site site) {
  const usize len = usize(list.len), needed = len + usize(more), bytes = len * type->size;
  const usize least = crow_storage_size(needed, type, site), more_bytes = usize(more) * type->size;
  const bool is_ours = list.owner && list.owner->end, is_alone = is_ours && crow_has_one_holder(list.owner);
  const crow_location here{list.data, list.owner};
  // A host's elements stay where they are, even if they have been sliced.
  if (!is_ours && more == 0 && crow_has_one_holder(list.owner)) return list.owner->shares = 0, here;
  const bool may_stay = is_ours && !crow_is_wasteful(list.owner, type, least);
  const usize held = may_stay ? crow_block_size(list.owner, type) : 0;
  if (may_stay && is_alone) {
    char* const end = crow_list_end(&list, type);
    if (usize(reinterpret_cast<char*>(list.owner) + held - end) >= more_bytes) {
      list.owner->shares = 0;
      if (type->drop) crow_storage_shorten(list.owner, end, type);
      if (list.owner->limit < end + more_bytes) list.owner->limit = end + more_bytes;
      return here;
    }
  }
  if (needed == 0) {
    crow_list_drop(&list, type);
    return {};
  }
  const usize roomy = bytes < 16 ? 32 / type->size : 2 * len;
  const usize size = more == 0 || needed > roomy ? least : crow_storage_size(roomy, type, site);
  if (!is_alone) {
    const bool may_extend = added && !type->drop && is_ours && bytes >= crow_shortest_extended;
    if (may_extend && may_stay && crow_list_claim(&list, type, more_bytes)) return here;
    const crow_location own = crow_list_in(crow_allocate(size, site), size, list.len, type);
    if (may_extend) own.owner->limit = static_cast<char*>(own.data) + bytes + more_bytes;
    if (crow_on_copy && len != 0) crow_on_copy(bytes, site);
    crow_copy(own.data, type, list.data, list.len);
    crow_list_drop(&list, type);
    return own;
  }
  // Sliding a slice to the start pays only if it wins as much room as growing would.
  if (held >= size) {
    crow_list_move_out(list.owner + 1, &list, type);
    return crow_list_in(list.owner, held, list.len, type);
  }
  const bool is_whole = list.data == list.owner + 1 && (!type->drop || crow_list_end(&list, type) == list.owner->end);
  if (is_whole && held > crow_largest_pooled) {
    return crow_list_in(crow_reallocate(list.owner, held, size, site), size, list.len, type);
  }
  const crow_location own = crow_list_in(crow_allocate(size, site), size, list.len, type);
  crow_list_move_out(own.data, &list, type);
  crow_storage_free(list.owner, type);
  return own;
}

CROW_API CROW_APART crow_location crow_list_relocate(void* data, isize len, crow_storage* owner, const crow_type* type,
                                                     isize more, crow_site site) {
  // A negative count is of elements that are about to be added. That keeps the arguments in registers.
  return crow_list_regrown({data, len, owner}, type, more < 0 ? -more : more, more < 0, site);
}

CROW_INLINE void crow_list_regrow(crow_list* list, const crow_type* type, isize more, crow_site site) {
  const crow_location moved = crow_list_relocate(list->data, list->len, list->owner, type, more, site);
  list->data = moved.data;
  list->owner = moved.owner;
}

CROW_INLINE bool crow_list_is_unique(const crow_list* list) { return crow_is_unique(list->owner); }

CROW_INLINE void crow_list_unique(crow_list* list, const crow_type* type, crow_site site) {
  if (CROW_RARELY(!crow_is_unique(list->owner))) crow_list_regrow(list, type, 0, site);
}

// Whether `bytes` more can be stored after the last element as things are.
CROW_INLINE bool crow_list_has_room(const crow_list* list, const crow_type* type, usize bytes) {
  const char* end = crow_list_end(list, type);
  return crow_is_unique(list->owner) && CROW_MOSTLY(usize(list->owner->limit - end) >= bytes) &&
         (!type->drop || CROW_MOSTLY(end == list->owner->end));
}

CROW_INLINE void crow_list_reserve(crow_list* list, const crow_type* type, isize more, crow_site site) {
  if (more <= 0) return crow_list_unique(list, type, site);
  if (CROW_RARELY(usize(more) > crow_largest_block / type->size ||
                  !crow_list_has_room(list, type, usize(more) * type->size))) {
    crow_list_regrow(list, type, more, site);
  }
}

// Counts in slots that have been reserved, and gives the first.
CROW_INLINE void* crow_list_extend(crow_list* list, const crow_type* type, isize count) {
  char* slot = crow_list_end(list, type);
  list->len += count;
  if (type->drop) list->owner->end = slot + usize(count) * type->size;
  return slot;
}

CROW_INLINE void* crow_list_push(crow_list* list, const crow_type* type, isize count, crow_site site) {
  if (CROW_RARELY(!crow_list_has_room(list, type, usize(count) * type->size))) crow_list_regrow(list, type, -count, site);
  return crow_list_extend(list, type, count);
}

// Shared storage is left as it is: the list only sees less of it.
CROW_INLINE void crow_list_pop(void* out, crow_list* list, const crow_type* type) {
  const bool moves = type->drop && crow_has_one_holder(list->owner) && crow_list_end(list, type) == list->owner->end;
  --list->len;
  char* last = crow_list_end(list, type);
  if (type->copy && !moves) return type->copy(out, last, 1);
  __builtin_memcpy(out, last, type->size);
  if (moves) list->owner->end = last;
}

CROW_INLINE void crow_list_truncate(crow_list* list, const crow_type* type, isize len) {
  if (len >= list->len) return;
  list->len = len;
  if (crow_is_unique(list->owner)) {
    if (type->drop) crow_storage_shorten(list->owner, crow_list_end(list, type), type);
  } else if (len == 0 || crow_has_one_holder(list->owner)) {
    crow_list_regrow(list, type, 0, nullptr);
  }
}

// `data` may be part of the list itself, and then moves with it. If it reaches outside, it belongs to another holder
// of the storage, and stays where it is.
CROW_INLINE void crow_list_append(crow_list* list, const crow_type* type, const void* data, isize count,
                                  crow_site site) {
  if (count <= 0) return;
  if (CROW_RARELY(!crow_list_has_room(list, type, usize(count) * type->size))) {
    const usize offset = usize(data) - usize(list->data);
    crow_list_regrow(list, type, -count, site);
    if (count <= list->len && offset <= usize(list->len - count) * type->size) {
      data = static_cast<char*>(list->data) + offset;
    }
  }
  crow_copy(crow_list_extend(list, type, count), type, data, count);
}

CROW_API crow_location crow_list_of_slots(const crow_type* type, isize count, crow_site site) {
  if (count < 0) crow_fail_count(count, site);
  if (count == 0) return {};
  const usize size = crow_storage_size(usize(count), type, site);
  return crow_list_in(crow_allocate(size, site), size, count, type);
}

CROW_INLINE void* crow_list_new(crow_list* out, const crow_type* type, isize count, crow_site site) {
  const crow_location made = crow_list_of_slots(type, count, site);
  *out = {made.data, count, made.owner};
  return made.data;
}

// Each step copies all that has been filled so far, up to what the cache holds.
CROW_API void crow_fill(void* first, const crow_type* type, const void* element, isize count) {
  if (count <= 0) return;
  crow_copy(first, type, element, 1);
  for (isize done = 1, step = 1; done < count; done += step) {
    if (usize(done) * type->size <= 16384) step = done;
    if (step > count - done) step = count - done;
    crow_copy(static_cast<char*>(first) + usize(done) * type->size, type, first, step);
  }
}

CROW_INLINE void crow_list_repeat(crow_list* out, const crow_type* type, const void* element, isize count,
                                  crow_site site) {
  crow_fill(crow_list_new(out, type, count, site), type, element, count);
}

CROW_INLINE void crow_list_slice(crow_list* out, const crow_list* list, const crow_type* type, isize start,
                                 isize end) {
  crow_share_part(list->owner);
  *out = {static_cast<char*>(list->data) + usize(start) * type->size, end - start, list->owner};
}

CROW_INLINE void crow_list_row(crow_list* out, const crow_list* table, isize index) {
  *out = {};
  if (CROW_RARELY(usize(index) >= usize(table->len))) return;
  const crow_list* row = static_cast<const crow_list*>(table->data) + index;
  *out = {row->data, row->len, nullptr};
}
