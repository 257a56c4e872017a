// Arithmetic as Crow defines it. The first operand gives the type.
#pragma once
#include "../panic.hpp"

namespace crow {

template <class T>
struct Exactly {
  using Type = T;
};

template <class T>
constexpr bool is_signed = T(-1) < T(0);

template <class T>
constexpr T highest = T(~u64(0) >> (64 - 8 * sizeof(T) + is_signed<T>));

template <class T>
constexpr T lowest = T(~highest<T>);

// Keeps GCC from warning that a test contradicts the one before it, or that `u32(signed_constant) & 1` overflows, and
// from dropping the zero of `0.0 - f64(i)`.
template <class T>
CROW_FAST T opaque(T value) {
  return value;
}

template <class T>
CROW_FAST T add(T a, typename Exactly<T>::Type b, crow_site site) {
  T sum;
  // Working `a` out again on failure lets the sum take its register.
  if (__builtin_add_overflow(a, b, &sum)) crow_fail_overflow(i64(T(u64(sum) - u64(b))), '+', i64(b), is_signed<T>, site);
  return sum;
}

template <class T>
CROW_FAST T sub(T a, typename Exactly<T>::Type b, crow_site site) {
  T difference;
  if (__builtin_sub_overflow(a, b, &difference)) {
    crow_fail_overflow(i64(T(u64(difference) + u64(b))), '-', i64(b), is_signed<T>, site);
  }
  return difference;
}

template <class T>
CROW_FAST T mul(T a, typename Exactly<T>::Type b, crow_site site) {
  T product;
  if (__builtin_mul_overflow(a, b, &product)) crow_fail_overflow(i64(a), '*', i64(b), is_signed<T>, site);
  return product;
}

// As `mul`, where one factor is a small constant. With a comparison for its test, the product needs no multiplier.
template <class T>
CROW_FAST T mul_small(T a, typename Exactly<T>::Type b, crow_site site) {
  // Not `const`, which would have it answered before inlining.
  bool second_is_known = __builtin_constant_p(b);
  const T factor = second_is_known ? b : a, other = second_is_known ? a : b;
  if (!__builtin_constant_p(factor) || factor < 1) return crow::mul(a, b, site);
  if (other > highest<T> / factor || other < lowest<T> / factor) {
    crow_fail_overflow(i64(a), '*', i64(b), is_signed<T>, site);
  }
  return T(a * b);
}

template <class T>
CROW_FAST T div(T a, typename Exactly<T>::Type b, crow_site site) {
  if (b == 0) crow_fail_division(i64(a), '/', is_signed<T>, site);
  if (is_signed<T> && b == T(-1) && a == lowest<T>) crow_fail_overflow(i64(a), '/', -1, true, site);
  return T(a / b);
}

template <class T>
CROW_FAST T rem(T a, typename Exactly<T>::Type b, crow_site site) {
  if (b == 0) crow_fail_division(i64(a), '%', is_signed<T>, site);
  return is_signed<T> && CROW_RARELY(b == T(-1)) ? T(0) : T(a % b);
}

template <class T>
CROW_FAST T negate(T a, crow_site site) {
  T opposite;
  if (__builtin_sub_overflow(T(0), a, &opposite)) crow_fail_negate(i64(a), is_signed<T>, site);
  return opposite;
}

// For the result of a branch that is worked out before the branch. Only `overflows` can be predicted, and the empty
// statement keeps the compiler from testing `is_taken` first.
CROW_COMMON bool overflows_when_taken(bool overflows, bool is_taken) {
  if (CROW_MOSTLY(!overflows)) return false;
  __asm__ __volatile__("");
  return is_taken;
}

template <class T>
CROW_FAST T add_if(bool is_taken, T a, typename Exactly<T>::Type b, crow_site site) {
  T sum;
  if (overflows_when_taken(__builtin_add_overflow(a, b, &sum), is_taken)) {
    crow_fail_overflow(i64(a), '+', i64(b), is_signed<T>, site);
  }
  return sum;
}

template <class T>
CROW_FAST T sub_if(bool is_taken, T a, typename Exactly<T>::Type b, crow_site site) {
  T difference;
  if (overflows_when_taken(__builtin_sub_overflow(a, b, &difference), is_taken)) {
    crow_fail_overflow(i64(a), '-', i64(b), is_signed<T>, site);
  }
  return difference;
}

template <class T>
CROW_FAST T negate_if(bool is_taken, T a, crow_site site) {
  T opposite;
  if (overflows_when_taken(__builtin_sub_overflow(T(0), a, &opposite), is_taken)) {
    crow_fail_negate(i64(a), is_signed<T>, site);
  }
  return opposite;
}

template <class T>
CROW_FAST T wrapping_add(T a, typename Exactly<T>::Type b) {
  return T(u64(a) + u64(b));
}

template <class T>
CROW_FAST T wrapping_sub(T a, typename Exactly<T>::Type b) {
  return T(u64(a) - u64(b));
}

template <class T>
CROW_FAST T wrapping_mul(T a, typename Exactly<T>::Type b) {
  return T(u64(a) * u64(b));
}

template <class T>
CROW_FAST T wrapping_negate(T a) {
  return T(0 - u64(a));
}

template <class T>
CROW_FAST T wrapping_shift(T a, i64 count) {
  return T(u64(a) << count);
}

template <class T, class Count>
CROW_FAST T shift_left(T a, Count count, crow_site site) {
  if (u64(count) >= 8 * sizeof(T)) crow_fail_shift(i64(count), is_signed<Count>, 8 * sizeof(T), site);
  return T(u64(a) << count);
}

template <class T, class Count>
CROW_FAST T shift_right(T a, Count count, crow_site site) {
  if (u64(count) >= 8 * sizeof(T)) crow_fail_shift(i64(count), is_signed<Count>, 8 * sizeof(T), site);
  return T(a >> count);
}

template <class To, class From>
CROW_FAST To narrow(From value, crow_site site) {
  To result;
  if (__builtin_add_overflow(value, From(0), &result)) {
    crow_fail_range(i64(value), is_signed<From>, 8 * sizeof(To), is_signed<To>, site);
  }
  return result;
}

template <class To>
CROW_FAST To saturate(f64 value) {
  if (value > f64(lowest<To>) && value < f64(highest<To>)) return To(value);
  return value > 0 ? highest<To> : value < 0 ? lowest<To> : To(0);
}

}  // namespace crow
