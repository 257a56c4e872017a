// Running a function whose frame is larger than the guard below a stack, without stepping over that guard.
#pragma once
#include "value.hpp"

static thread_local void* crow_pending_call;

CROW_API CROW_APART void* crow_swap_pending_call(void* call) {
  void* const earlier = crow_pending_call;
  crow_pending_call = call;
  return earlier;
}

// Touches each page of the `count` bytes below its caller's frame, from the top.
CROW_API CROW_APART void crow_probe_below(usize count) {
  const volatile char* const top = static_cast<char*>(__builtin_frame_address(0));
  for (usize depth = 4096; depth < count; depth += 4096) (void)top[-isize(depth)];
  (void)top[-isize(count)];
}

namespace crow {

// GCC probes the frame as it makes it. Clang cannot be told to in the source, so the probes come first in the body,
// and there is no parameter or result that it might store at the far end of the frame before them.
template <usize below, class Call>
CROW_NOTHROW CROW_PROBED void run_probed() {
#if defined(_WIN32)
  // The compiler has probed it already.
#elif defined(__clang__) && defined(__x86_64__)
  __asm__ __volatile__(
      "{mov %0, %%r11|mov r11, %0}\n"
      ".Lcrow_probe%=:\n"
      "{testb $0, (%%r11)|test byte ptr [r11], 0}\n"
      "{sub $4096, %%r11|sub r11, 4096}\n"
      "{cmp %%rsp, %%r11|cmp r11, rsp}\n"
      "ja .Lcrow_probe%=" ::"r"(__builtin_frame_address(0))
      : "r11", "cc", "memory");
#elif defined(__clang__) && defined(__aarch64__)
  __asm__ __volatile__("mov x16, %0\n1: ldr xzr, [x16]\nsub x16, x16, #4096\ncmp sp, x16\nb.lo 1b" ::"r"(
                           __builtin_frame_address(0))
                       : "x16", "cc", "memory");
#endif
  if constexpr (below != 0) crow_probe_below(below);
  Call& call = *static_cast<Call*>(crow_swap_pending_call(nullptr));
  auto body = call.body;
  if constexpr (__is_same(decltype(body()), void)) {
    body();
  } else {
    new (call.result) Slot<decltype(body())>{{}, body()};
  }
}

template <class Body>
struct ProbedCall {
  Body body;
  void* result;
};

// Outside any `if constexpr`, a named result is built in the caller's place even without optimisation.
template <usize below, class Result, class Body>
CROW_FAST Result result_of_probed(Body body) {
  Result result;
  ProbedCall<Body> call{body, &result};
  crow_swap_pending_call(&call);
  crow::run_probed<below, ProbedCall<Body>>();
  return result;
}

template <usize below, class Body>
CROW_FAST auto in_probed_frame(Body body) {
  if constexpr (__is_same(decltype(body()), void)) {
    crow::result_of_probed<below, Void>(body);
  } else {
    return crow::result_of_probed<below, decltype(body())>(body);
  }
}

}  // namespace crow
