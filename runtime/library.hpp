// Entering Crow from outside: initialisation on the first call, the lock round global variables, and caught panics.
#pragma once
#include "memory.hpp"

#include <pthread.h>

inline bool crow_is_ready;

static pthread_mutex_t crow_mutex = PTHREAD_MUTEX_INITIALIZER;

static thread_local bool crow_holds_lock;

// Gives false if this thread has the lock already.
CROW_API bool crow_lock() {
  if (crow_holds_lock) return false;
  pthread_mutex_lock(&crow_mutex);
  return crow_holds_lock = true;
}

CROW_API void crow_unlock() {
  crow_holds_lock = false;
  pthread_mutex_unlock(&crow_mutex);
}

CROW_API CROW_FAILS void crow_fail_reentry() {
  crow_fail(nullptr, "re-entered a Crow library while it was using its global variables");
}

#include <exception>
// Describes the exception that is being handled. What is no C++ exception, such as a cancellation or Rust's panic,
// goes on unwinding.
CROW_API crow_failure crow_caught() {
#ifdef CROW_LIBRARY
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
  static crow_failure failure{interrupted, sizeof interrupted - 1, nullptr};
  if (!crow_lock()) return false;
  const struct Unlock {
    ~Unlock() { crow_unlock(); }
  } unlock{};
  if (!crow_is_ready && !has_failed) {
#ifdef CROW_LIBRARY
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
