// Function values and protos whose payload is an object of the host's.
#pragma once
#include "entry.hpp"

namespace crow {

// `slots` has the address of room for the result, and then that of each argument.
using Serve = bool (*)(void* object, u32 method, void* const* slots, crow_failure* failure);

// Copies of the value share it. Without `release` it is only lent: to one thread, and until `recall`.
struct HostObject {
  void* object;
  Serve serve;
  void (*release)(void*);
  const void* thread;
  HostObject(void* given, Serve its_serve, void (*its_release)(void*)) noexcept
      : object(given), serve(its_serve), release(its_release), thread(&crow_reentry) {}
  HostObject(HostObject&& other) noexcept : HostObject(other.object, other.serve, other.release) { other.release = nullptr; }
  ~HostObject() {
    if (release) crow_release_host(object, release);
  }
};

// Gives null, having released the object, if there is no room.
template <class FromHost>
inline void* host_handle(FromHost from_host, HostObject object) noexcept {
#ifdef CROW_UNWINDS
  try {
#endif
    auto value = from_host(Erased::holding(crow::take(object), nullptr));
    return crow::move_to_handle<decltype(value)>(&value);
#ifdef CROW_UNWINDS
  } catch (const crow_failure& failure) {
    __builtin_free(failure.message);
    return nullptr;
  }
#endif
}

// Ends a loan, and drops its handle. Every function value and proto is laid out alike.
inline void recall(void* handle) noexcept {
  struct Callable {
    const void* called;
    Erased payload;
  };
  __atomic_store_n(&static_cast<Callable*>(handle)->payload.content<HostObject>().thread, nullptr, __ATOMIC_RELAXED);
  crow::drop_handle<Callable>(handle);
}

template <class Result, class... Arguments>
inline Result call_host(u32 method, crow_gate reentry, const Erased& payload, const Arguments&... arguments) {
  const HostObject& host = payload.content<HostObject>();
  if (!host.release && __atomic_load_n(&host.thread, __ATOMIC_RELAXED) != &crow_reentry) crow_fail_borrowed();
  const Gate gate(crow_reentry == crow_gate::undecided, reentry);
  Global<Result> result;
  void* const slots[] = {&result, const_cast<Arguments*>(&arguments)...};
  crow_failure failure;
  if (!host.serve(host.object, method, slots, &failure)) crow_fail_in_host(&failure);
  return crow::take(result.value);
}

}  // namespace crow
