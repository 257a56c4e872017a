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

// Describes the exception that is being handled.
CROW_API crow_failure crow_caught() {
#ifdef CROW_LIBRARY
  try {
    try {
      throw;
    } catch (const crow_failure&) {
      throw;
    } catch (...) {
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
  static crow_failure failure;
  if (!crow_lock()) return false;
  if (!crow_is_ready && !has_failed) {
#ifdef CROW_LIBRARY
    try {
      initialise();
    } catch (...) {
      failure = crow_caught();
      has_failed = true;
    }
#else
    initialise();
#endif
    __atomic_store_n(&crow_is_ready, !has_failed, __ATOMIC_RELEASE);
  }
  crow_unlock();
  if (has_failed) crow_panic_bytes(failure.message, failure.message ? failure.count : 0, failure.site);
  return true;
}

CROW_INLINE bool crow_get_ready(void (*initialise)()) {
  return __atomic_load_n(&crow_is_ready, __ATOMIC_ACQUIRE) || crow_initialise_once(initialise);
}
