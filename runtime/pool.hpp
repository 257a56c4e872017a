// Raw memory. Small blocks come from a pool, with a free list for each size.
//
// Taking and freeing a block touch nothing but its list. Whenever the program's memory has grown by an eighth, a
// sweep empties the lists: it joins neighbours into gaps that serve any size, and frees each page that is all gap.
// Each thread has lists of its own, and a block goes to those of the thread that frees it. The gaps serve all threads.
#pragma once
#include "panic.hpp"

// Blocks up to this size come from the pool, in steps of 8 bytes.
#if defined(__OPTIMIZE__) && !defined(CROW_SANITIZED) && !defined(CROW_THREADS)
constexpr usize crow_largest_pooled = 256;
#else
constexpr usize crow_largest_pooled = 0;
#endif

// A larger block starts this far into what `malloc` gives. The elements after a list's 24 bytes of header are then
// aligned to 16, so no vector of them lies across two cache lines.
constexpr usize crow_block_offset = crow_largest_pooled != 0 && sizeof(usize) == 8 ? 8 : 0;

// No machine has this much. Refusing it here also keeps a sanitizer from ending the program in its own way.
constexpr usize crow_largest_block = sizeof(usize) == 8 ? usize(u64(1) << 39) : (usize(1) << 31) - 64;

// The same memory has other types while it is in use. Only a gap longer than any block has room for `steps`.
struct CROW_ALIASES crow_spare {
  crow_spare* next;
  usize steps;
};

inline CROW_PER_THREAD crow_spare* crow_pool[crow_largest_pooled / 8 + 1];

// How many more bytes may be handed out before the next sweep. A block in a free list counts as handed out.
inline CROW_PER_THREAD isize crow_allowance;

// A page is aligned to this, so that a block's address leads to it.
constexpr usize crow_page_size = 16384;

// Serves only during a sweep. Each step of the page has a mark, and the blocks follow.
struct crow_page {
  crow_page* next_marked;
  usize marked;
  u64 marks[crow_page_size / 8 / 64];
};

// The end of a page is left for the allocator's record of the next, so that pages lie side by side.
constexpr usize crow_page_steps = (crow_page_size - sizeof(crow_page) - 16) / 8;

// Declared here because <stdlib.h> is slow to compile.
int crow_c_memalign(void** block, usize alignment, usize size) noexcept CROW_SYMBOL("posix_memalign");

static void* crow_new_page(usize size) {
  void* page;
  return crow_c_memalign(&page, crow_page_size, size) == 0 ? page : nullptr;
}

static void crow_free_page(void* page) {
  __builtin_free(page);
}

// The last list has all that are longer than any block.
static crow_spare* crow_gaps[crow_largest_pooled / 8 + 2];

// The bytes handed out, plus `crow_allowance`.
static CROW_PER_THREAD isize crow_sweep_threshold;

// The free lists of one thread.
struct crow_pool_link {
  crow_spare** lists;
  crow_pool_link* next;
};

// Those of the workers of `std/parallel`, which are swept too while these rest.
static crow_pool_link* crow_worker_pools;

static bool crow_gaps_are_locked;

int crow_c_yield() noexcept CROW_SYMBOL("sched_yield");

static void crow_yield() {
  crow_c_yield();
}

// The lock also covers the marks of all pages.
static void crow_lock_gaps() {
  while (CROW_CONCURRENT && __atomic_test_and_set(&crow_gaps_are_locked, __ATOMIC_ACQUIRE)) crow_yield();
}

static void crow_unlock_gaps() {
  if (CROW_CONCURRENT) __atomic_clear(&crow_gaps_are_locked, __ATOMIC_RELEASE);
}

static void crow_add_gap(void* first, usize steps) {
  const usize longest = crow_largest_pooled / 8 + 1;
  crow_spare *gap = static_cast<crow_spare*>(first), *&list = crow_gaps[steps < longest ? steps : longest];
  gap->next = list;
  if (steps >= longest) gap->steps = steps;
  list = gap;
}

// Marks all that a list holds, and gives the number of steps.
static usize crow_mark_list(crow_spare*& list, usize steps_each, crow_page*& marked_pages) {
  usize total = 0;
  for (crow_spare* spare = list; spare; spare = spare->next) {
    crow_page* page = reinterpret_cast<crow_page*>(usize(spare) & ~(crow_page_size - 1));
    usize at = (usize(spare) - usize(page + 1)) / 8;
    usize left = steps_each > crow_largest_pooled / 8 ? spare->steps : steps_each;
    if (page->marked == 0) {
      page->next_marked = marked_pages;
      marked_pages = page;
    }
    page->marked += left;
    total += left;
    while (left != 0) {
      const usize count = left < 64 - at % 64 ? left : 64 - at % 64;
      page->marks[at / 64] |= ~u64(0) >> (64 - count) << at % 64;
      at += count;
      left -= count;
    }
  }
  list = nullptr;
  return total;
}

static usize crow_find_step(const crow_page* page, usize at, bool is_marked) {
  for (; at < crow_page_steps; at = (at | 63) + 1) {
    const u64 word = (is_marked ? page->marks[at / 64] : ~page->marks[at / 64]) >> at % 64;
    if (word != 0) return at + usize(__builtin_ctzll(word));
  }
  return crow_page_steps;
}

static CROW_APART void crow_sweep() {
  crow_page* pages = nullptr;
  isize handed_out = crow_sweep_threshold - crow_allowance, in_gaps = 0;
  crow_lock_gaps();
  const crow_pool_link own{crow_pool, CROW_CONCURRENT ? nullptr : crow_worker_pools};
  for (const crow_pool_link* pool = &own; pool; pool = pool->next) {
    for (usize steps = 1; steps <= crow_largest_pooled / 8; ++steps) {
      handed_out -= 8 * isize(crow_mark_list(pool->lists[steps], steps, pages));
    }
  }
  for (usize steps = 1; steps <= crow_largest_pooled / 8 + 1; ++steps) crow_mark_list(crow_gaps[steps], steps, pages);
  while (crow_page* page = pages) {
    pages = page->next_marked;
    if (page->marked == crow_page_steps) {
      crow_free_page(page);
      continue;
    }
    for (usize start, end = 0; (start = crow_find_step(page, end, true)) < crow_page_steps;) {
      end = crow_find_step(page, start, false);
      crow_add_gap(reinterpret_cast<u64*>(page + 1) + start, end - start);
    }
    in_gaps += 8 * isize(page->marked);
    *page = {};
  }
  crow_unlock_gaps();
  // The next sweep visits the gaps again, so they put it off too. A thread may have freed more than it took.
  crow_allowance = ((handed_out > 0 ? handed_out : 0) + in_gaps) / 8 + (1 << 20);
  crow_sweep_threshold = handed_out + crow_allowance;
}

// Declared here because <malloc.h> is not portable.
int crow_c_mallopt(int option, int value) noexcept CROW_SYMBOL("mallopt");

usize crow_c_usable_size(void* block) noexcept CROW_SYMBOL("malloc_usable_size");

int crow_c_madvise(usize start, usize size, int advice) noexcept CROW_SYMBOL("madvise");

// A program that holds less keeps its small pages.
constexpr isize crow_large_heap = 16 << 20;

static usize crow_advised_heap_end;

// Faulting memory in by small pages can take as long as all the work on it. `block` has just come from `malloc`.
#include <unistd.h>
static CROW_APART void crow_ask_for_huge_pages([[maybe_unused]] void* block) {
#if defined(__linux__) && defined(__GLIBC__)
  if (CROW_CONCURRENT || crow_sweep_threshold < crow_large_heap) return;
  const int top_pad = -2, huge_pages = 14;
  const usize page = 4096, heap_end = usize(sbrk(0)), size = crow_c_usable_size(block);
  const auto advise = [](usize start, usize end) {
    crow_c_madvise(start - start % page, end - start + start % page, huge_pages);
  };
  // The heap must grow by several huge pages at a time.
  if (crow_advised_heap_end == 0) {
    crow_c_mallopt(top_pad, int(crow_large_heap));
  } else if (heap_end > crow_advised_heap_end) {
    advise(crow_advised_heap_end, heap_end);
  }
  crow_advised_heap_end = heap_end;
  // Such a block may have a mapping of its own, which `realloc` can move only if all of it has the same advice.
  if (size >= usize(crow_large_heap)) advise(usize(block), usize(block) + size);
#else
  (void)crow_advised_heap_end;
#endif
}

// For a block that is too large for the pool. `block` is null, or has `held` bytes.
CROW_API void* crow_reallocate(void* block, usize held, usize size, crow_site site) {
  if (size > crow_largest_block) crow_fail_memory(size, 1, site);
  if constexpr (crow_largest_pooled != 0) {
    crow_allowance -= isize(size - held);
    if (crow_allowance < 0) crow_sweep();
  }
  void* const start = block ? static_cast<char*>(block) - crow_block_offset : nullptr;
  void* const moved = __builtin_realloc(start, size + (size == 0) + crow_block_offset);
  if (!moved) crow_fail_memory(size, 1, site);
  if (crow_largest_pooled != 0 && size >= crow_page_size) crow_ask_for_huge_pages(moved);
  return static_cast<char*>(moved) + crow_block_offset;
}

// Cuts the shortest gap that will do, or a fresh page, into blocks of one size. So those that are made together lie
// together.
CROW_API CROW_APART crow_spare* crow_pool_refill(usize steps, crow_site site) {
  if constexpr (crow_largest_pooled == 0) __builtin_unreachable();
  if (crow_allowance < 0) crow_sweep();
  const usize longest = crow_largest_pooled / 8 + 1;
  usize length = steps;
  crow_lock_gaps();
  while (length < longest && !crow_gaps[length]) ++length;
  if (!crow_gaps[length]) {
    crow_unlock_gaps();
    const usize size = sizeof(crow_page) + 8 * crow_page_steps;
    void* const page = crow_new_page(size);
    if (!page) crow_fail_memory(size, 1, site);
    crow_ask_for_huge_pages(page);
    *static_cast<crow_page*>(page) = {};
    crow_lock_gaps();
    crow_add_gap(static_cast<crow_page*>(page) + 1, crow_page_steps);
  }
  crow_spare* const first = crow_gaps[length];
  crow_gaps[length] = first->next;
  if (length == longest) length = first->steps;
  u64 *const start = reinterpret_cast<u64*>(first), *const end = start + length / steps * steps;
  if (length % steps != 0) crow_add_gap(end, length % steps);
  crow_unlock_gaps();
  crow_allowance -= 8 * (end - start);
  for (u64* block = start; block != end; block += steps) {
    reinterpret_cast<crow_spare*>(block)->next = reinterpret_cast<crow_spare*>(block + steps);
  }
  reinterpret_cast<crow_spare*>(end - steps)->next = nullptr;
  return first;
}

// The links are moved as bytes, since the same memory has other types while it is in use.
CROW_INLINE void* crow_allocate(usize size, crow_site site) {
  if (size - 1 >= crow_largest_pooled) return crow_reallocate(nullptr, 0, size, site);
  const usize steps = (size + 7) / 8;
  crow_spare* block = crow_pool[steps];
  if (CROW_RARELY(!block)) block = crow_pool_refill(steps, site);
  __builtin_memcpy(&crow_pool[steps], block, sizeof(void*));
  return block;
}

CROW_INLINE void crow_free(void* block, usize size) {
  if (size - 1 >= crow_largest_pooled) {
    if constexpr (crow_largest_pooled != 0) crow_allowance += isize(size);
    return __builtin_free(static_cast<char*>(block) - crow_block_offset);
  }
  const usize steps = (size + 7) / 8;
  __builtin_memcpy(block, &crow_pool[steps], sizeof(void*));
  crow_pool[steps] = static_cast<crow_spare*>(block);
}
