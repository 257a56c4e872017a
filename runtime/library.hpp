// Entering Crow from outside: initialisation on the first call, the lock round global variables, and caught panics.
#pragma once
#include "bytes.hpp"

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

// What a library is asked by one that imports its modules. The addresses of its globals follow.
enum class crow_share_request : usize { get_ready, lock, unlock, first_global };

using crow_lender = bool (*)(usize request, void* answer);

// The libraries that this one depends on. Each comes after those that it depends on.
static const crow_lender crow_lenders[] = {
#ifdef CROW_LENDERS
    CROW_LENDERS,
#endif
    nullptr};

// Which of their locks came with this library's own, which guards it. The others were this thread's already.
static bool crow_locked_lenders[sizeof crow_lenders / sizeof crow_lenders[0]];

// Gives false if this thread has the lock already.
CROW_API bool crow_lock() {
  if (crow_holds_lock) return false;
  bool taken[sizeof crow_locked_lenders] = {};
  for (usize at = 0; crow_lenders[at]; ++at) taken[at] = crow_lenders[at](usize(crow_share_request::lock), nullptr);
  crow_acquire_mutex();
  __builtin_memcpy(crow_locked_lenders, taken, sizeof taken);
  return crow_holds_lock = true;
}

// For a thread that has just taken the lock: whether it comes from a call that may be using the same globals.
CROW_API bool crow_is_inside_lender() {
  for (usize at = 0; crow_lenders[at]; ++at) {
    if (!crow_locked_lenders[at]) return true;
  }
  return false;
}

// An object of the host's that Crow has let go of.
struct crow_orphan {
  void* object;
  void (*release)(void*);
  crow_orphan* next;
};

// Only the thread that has the lock adds to it, and the rounds of its parallel loops.
static crow_orphan* crow_orphans;

// Its destructor may call any export, so it waits until the global variables are left alone.
CROW_API void crow_release_host(void* object, void (*release)(void*)) {
  void* room = crow_holds_lock ? __builtin_malloc(sizeof(crow_orphan)) : nullptr;
  if (!room) return release(object);
  crow_orphan* const orphan = static_cast<crow_orphan*>(room);
  *orphan = {object, release, __atomic_exchange_n(&crow_orphans, orphan, __ATOMIC_RELAXED)};
}

// Frees a failure that nobody will see.
CROW_API void crow_forget(const crow_failure* failure) {
  __builtin_free(failure->message);
  if (failure->thrown) crow_release_host(failure->thrown, static_cast<void (**)(void*)>(failure->thrown)[1]);
}

CROW_API void crow_unlock() {
  crow_orphan* waiting = crow_orphans;
  crow_orphans = nullptr;
  bool taken[sizeof crow_locked_lenders];
  __builtin_memcpy(taken, crow_locked_lenders, sizeof taken);
  crow_holds_lock = false;
  crow_release_mutex();
  for (usize at = 0; crow_lenders[at]; ++at) {
    if (taken[at]) crow_lenders[at](usize(crow_share_request::unlock), nullptr);
  }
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
  for (usize at = 0; crow_lenders[at] && !crow_holds_lock; ++at) {
    crow_failure other;
    if (crow_lenders[at](usize(crow_share_request::get_ready), &other)) continue;
    const struct Free {
      char* message;
      ~Free() { __builtin_free(message); }
    } held{other.message};
    crow_panic_bytes(held.message, held.message ? other.count : 0, other.site);
  }
  if (!crow_lock()) return false;
  // Another library may have filled a map that this one only reads.
  crow_seed_hashes();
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

// Takes this library's lock alone: the one that asks sees to those of its lenders.
CROW_API bool crow_lock_for_borrower(bool is_locking) {
  if (is_locking && crow_holds_lock) return false;
  crow_holds_lock = is_locking;
  is_locking ? crow_acquire_mutex() : crow_release_mutex();
  return true;
}

CROW_API void* crow_borrow_global(usize lender, usize global) {
  void* address = nullptr;
  if (const auto ask = crow_lenders[lender]) ask(usize(crow_share_request::first_global) + global, &address);
  return address;
}

// All libraries that have variables of one module see the same `owner`. Each would count for itself, so only the
// first may run. What follows an `@` in a name is a version, and versions of one library stand apart by design.
#include <stdio.h>
CROW_API void crow_claim_module(const char** owner, const char* library, const char* module) {
  const char* first = nullptr;
  if (__atomic_compare_exchange_n(owner, &first, library, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) return;
  usize same = 0;
  while (first[same] == library[same] && first[same] && first[same] != '@') ++same;
  if (first[same] == library[same]) return;
  char message[512];
  snprintf(message, sizeof message,
           "the libraries `%.100s` and `%.100s` each have their own variables of the module `%.100s`; "
           "make one depend on the other, or both on a library of that module",
           first, library, module);
  crow_panic_bytes(message, isize(__builtin_strlen(message)), nullptr);
}

// Zeroed memory that lasts, for a global that is too large for the executable.
CROW_API void* crow_allocate_global(usize size) {
  void* const memory = __builtin_calloc(size, 1);
  if (!memory) crow_fail_memory(size, 1, nullptr);
  return memory;
}
