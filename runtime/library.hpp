// Entering Crow from outside: initialisation on the first call, the lock round global variables, and caught panics.
#pragma once
#include "memory.hpp"

#include <pthread.h>

inline bool crow_is_ready;

static pthread_mutex_t crow_mutex = PTHREAD_MUTEX_INITIALIZER;

static void crow_acquire_mutex() {
  pthread_mutex_lock(&crow_mutex);
}

static void crow_release_mutex() {
  pthread_mutex_unlock(&crow_mutex);
}

static thread_local bool crow_holds_lock;

// Gives false if this thread has the lock already.
CROW_API bool crow_lock() {
  if (crow_holds_lock) return false;
  crow_acquire_mutex();
  return crow_holds_lock = true;
}

// An object of the host's that Crow has let go of.
struct crow_orphan {
  void* object;
  void (*release)(void*);
  crow_orphan* next;
};

static thread_local crow_orphan* crow_orphans;

// Its destructor may call any export, so it waits until the global variables are left alone.
CROW_API void crow_release_host(void* object, void (*release)(void*)) {
  void* room = crow_holds_lock ? __builtin_malloc(sizeof(crow_orphan)) : nullptr;
  if (!room) return release(object);
  *static_cast<crow_orphan*>(room) = {object, release, crow_orphans};
  crow_orphans = static_cast<crow_orphan*>(room);
}

CROW_API void crow_unlock() {
  crow_holds_lock = false;
  crow_release_mutex();
  crow_orphan* waiting = crow_orphans;
  crow_orphans = nullptr;
  while (waiting) {
    const crow_orphan orphan = *waiting;
    __builtin_free(waiting);
    orphan.release(orphan.object);
    waiting = orphan.next;
  }
}

// Whether the thread that has the lock may enter again: only from a callback round which no global is lent.
enum class crow_gate : u8 { undecided, open, shut };

inline thread_local crow_gate crow_reentry;

// The message stays the host's.
CROW_API CROW_FAILS void crow_fail_in_host(const crow_failure* failure) {
#ifdef CROW_UNWINDS
  try {
    crow_panic_bytes(failure->message, failure->count, nullptr);
  } catch (crow_failure& own) {
    own.thrown = failure->thrown;
    throw;
  }
#else
  crow_die(failure->message, failure->count, nullptr);
#endif
}

CROW_API CROW_FAILS void crow_fail_borrowed() {
  crow_fail(nullptr, "a callback that was only lent was called after its loan, or from another thread");
}

CROW_API CROW_FAILS void crow_fail_reentry() {
  crow_fail(nullptr, "re-entered a Crow library while it was using its global variables");
}

#include <exception>
// Describes the exception that is being handled. What is no C++ exception, such as a cancellation or Rust's panic,
// goes on unwinding.
CROW_API crow_failure crow_caught() {
#ifdef CROW_UNWINDS
  try {
    try {
      throw;
    } catch (const crow_failure&) {
      throw;
    } catch (const std::exception& exception) {
      crow_panic_bytes(exception.what(), isize(__builtin_strlen(exception.what())), nullptr);
    } catch (...) {
      if (!std::current_exception()) throw;
      crow_fail(nullptr, "a C++ exception was thrown into Crow");
    }
  } catch (const crow_failure& failure) {
    return failure;
  }
#endif
  return {};
}

// Gives false while the initialiser is running on this thread. Once it has failed, every call fails in the same way.
CROW_API CROW_APART bool crow_initialise_once(void (*initialise)()) {
  static bool has_failed;
  static char interrupted[] = "the initialisation of a Crow library was interrupted";
  static crow_failure failure{interrupted, sizeof interrupted - 1, nullptr, nullptr};
  if (!crow_lock()) return false;
  const struct Unlock {
    ~Unlock() { crow_unlock(); }
  } unlock{};
  if (!crow_is_ready && !has_failed) {
#ifdef CROW_UNWINDS
    try {
      initialise();
    } catch (...) {
      has_failed = true;
      failure = crow_caught();
    }
#else
    initialise();
#endif
    __atomic_store_n(&crow_is_ready, !has_failed, __ATOMIC_RELEASE);
  }
  if (has_failed) crow_panic_bytes(failure.message, failure.message ? failure.count : 0, failure.site);
  return true;
}

CROW_INLINE bool crow_get_ready(void (*initialise)()) {
  return __atomic_load_n(&crow_is_ready, __ATOMIC_ACQUIRE) || crow_initialise_once(initialise);
}

// Zeroed memory that lasts, for a global that is too large for the executable.
CROW_API void* crow_allocate_global(usize size) {
  void* const memory = __builtin_calloc(size, 1);
  if (!memory) crow_fail_memory(size, 1, nullptr);
  return memory;
}
