// What stands between a call from C, C++ or Rust and the Crow function that it calls.
#pragma once
#include "../library.hpp"
#include "sequence.hpp"

namespace crow {

struct Lock {
  const bool is_taken;
  ~Lock() {
    if (is_taken) crow_unlock();
  }
};

// Sets whether the library may be entered again, until the end of the block.
struct Gate {
  const bool applies;
  const crow_gate before;
  CROW_FAST Gate(bool does_apply, crow_gate state) : applies(does_apply), before(applies ? crow_reentry : state) {
    if (applies) crow_reentry = state;
  }
  CROW_FAST ~Gate() {
    if (applies) crow_reentry = before;
  }
};

// A call's arguments and result lie in a frame, after room for a failure.
template <class T>
CROW_FAST T& in_frame(char* frame, usize offset) {
  return *reinterpret_cast<T*>(frame + offset);
}

// Gives a borrowed list its own elements if any of the `count` at `changed` are among them.
template <class T, class Changed>
CROW_FAST void keep_apart(List<T>& list, const Changed* changed, isize count = 1) {
  const usize first = usize(list.data()), end = usize(list.data() + list.size());
  if (CROW_RARELY(usize(changed) < end && first < usize(changed + count))) list.unique(nullptr);
}

template <class T, class Changed>
CROW_FAST void keep_apart(List<T>& list, const List<Changed>& changed) {
  crow::keep_apart(list, changed.data(), changed.size());
}

// A list whose elements are the host's, for a function that leaves its length alone. If the list moves, as it does when it
// is changed while a copy shares it, its elements go back at the end.
template <class T>
struct InPlace {
  T* const first;
  crow_storage storage;
  const isize count;
  List<T> list;
  CROW_FAST InPlace(const List<T>& given, bool may_be_kept)
      : first(given.data()), storage{0, nullptr, nullptr}, count(given.size()), list(first, count) {
    if (may_be_kept) {
      list.unique(nullptr);
    } else if (count != 0) {
      storage.limit = crow_list_end(&list.raw, &type_of<T>);
      list.raw.owner = &storage;
    }
  }
  CROW_FAST ~InPlace() {
    const isize left = list.size() < count ? list.size() : count;
    if (list.data() != first) crow_move_bytes(first, list.data(), left * isize(sizeof(T)));
    const bool is_alone = list.raw.owner == &storage && list.is_unique();
    if (is_alone) list.raw = {}, storage.limit = nullptr;
    list = {};
    // Only a pointer can have hidden a share from the compiler.
    if (storage.limit) crow_die("a list that a host lent was kept", 32, nullptr);
  }
};

// Moves the resources in a borrowed list or box to one of Crow's own.
template <class T>
inline void adopt(List<T>& list) {
  List<T> own;
  own.reserve(list.size(), nullptr);
  for (isize i = 0; i < list.size(); ++i) own.push(crow::take(list[i]), nullptr);
  list = crow::take(own);
}

template <class T>
inline void adopt(Box<T>& box) {
  box = Box<T>(crow::take(*box), nullptr);
}

// `initialise` is null if there is nothing to do.
template <class Body>
CROW_FAST bool exported(void (*initialise)(), bool needs_lock, [[maybe_unused]] char* frame, Body body) {
#ifdef CROW_UNWINDS
  try {
#endif
    if (initialise && CROW_RARELY(!crow_get_ready(initialise))) crow_fail_reentry();
    const Lock lock{needs_lock && crow_lock()};
    if (needs_lock && !lock.is_taken && crow_reentry != crow_gate::open) crow_fail_reentry();
#ifdef CROW_LENDERS
    if (lock.is_taken && crow_is_inside_lender()) crow_fail_reentry();
#endif
    const Gate gate(needs_lock, crow_gate::undecided);
    body();
    return true;
#ifdef CROW_UNWINDS
  } catch (...) {
    in_frame<crow_failure>(frame, 0) = crow_caught();
    return false;
  }
#endif
}

// Answers a library that depends on this one. Without variables there is nothing for a lock to guard.
inline bool answer_borrower(void (*initialise)(), bool has_variables, void* (*global)(usize), usize request, void* answer) {
  switch (crow_share_request(request)) {
    case crow_share_request::get_ready:
      return crow::exported(initialise, false, static_cast<char*>(answer), [] {});
    case crow_share_request::lock:
    case crow_share_request::unlock:
      return !has_variables || crow_lock_for_borrower(request == usize(crow_share_request::lock));
    default:
      *static_cast<void**>(answer) = global(request - usize(crow_share_request::first_global));
      return true;
  }
}

// No panic may unwind into C.
template <class Body>
CROW_NOTHROW inline auto or_exit(Body body) {
#ifdef CROW_UNWINDS
  try {
    return body();
  } catch (...) {
    const crow_failure failure = crow_caught();
    crow_die(failure.message, failure.message ? failure.count : 0, failure.site);
  }
#else
  return body();
#endif
}

// Nor may one leave a destructor, which is what runs deferred code and drops a resource during unwinding.
template <class Call, class... Values>
CROW_FAST void call_or_abort(Call call, Values&... values) {
#ifdef CROW_UNWINDS
  try {
    call(values...);
  } catch (...) {
    const crow_failure failure = crow_caught();
    crow_report_panic(failure.message, failure.message ? failure.count : 0, failure.site);
    __builtin_abort();
  }
#else
  call(values...);
#endif
}

// Runs deferred code that has not run by the end of its block.
template <class Call>
struct OnUnwind {
  Call call;
  explicit OnUnwind(Call deferred) : call(deferred) {}
  ~OnUnwind() { crow::call_or_abort(call); }
};

// Crow may have called the C that calls this, so having the lock already is no fault.
template <class Body>
CROW_NOTHROW inline auto called_from_c(void (*initialise)(), bool needs_lock, Body body) {
  return crow::or_exit([&] {
    crow_get_ready(initialise);
    const Lock lock{needs_lock && crow_lock()};
    const Gate gate(needs_lock, lock.is_taken ? crow_gate::undecided : crow_gate::shut);
    return body();
  });
}

template <auto function>
constexpr auto callback() {
  return decltype(function)([](auto... arguments) { return crow::or_exit([&] { return function(arguments...); }); });
}

// A handle is a value of its own on the heap. This gives null if there is no room.
template <class T>
inline void* clone_handle(const void* value) noexcept {
  void* handle = __builtin_malloc(sizeof(T));
  if (handle) crow::copy_to(handle, *static_cast<const T*>(value));
  return handle;
}

template <class T>
inline void* move_to_handle(const void* value) noexcept {
  void* handle = __builtin_malloc(sizeof(T));
  if (handle) crow::move_to(handle, *static_cast<T*>(const_cast<void*>(value)));
  return handle;
}

template <class T>
inline bool drop_handle(void* handle) noexcept {
  crow::drop(*static_cast<T*>(handle));
  __builtin_free(handle);
  return true;
}

// Unlike a destructor, a dropper may panic.
template <class T, class Dropper>
inline bool drop_resource(void (*initialise)(), bool needs_lock, char* failure, void* handle, Dropper dropper) {
  return crow::exported(initialise, needs_lock, failure, [&] {
    const struct Rest {
      void* handle;
      ~Rest() { crow::drop_handle<T>(handle); }
    } rest{handle};
    dropper(*static_cast<T*>(handle));
  });
}

}  // namespace crow
