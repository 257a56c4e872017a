// An unsigned integer of 128 bits.
#pragma once
#include "base.hpp"

// A 32-bit processor has none, and Microsoft's libraries cannot divide one.
#if __SIZEOF_POINTER__ == 8 && !defined(_MSC_VER)
__extension__ typedef unsigned __int128 crow_u128;
#else
struct crow_u128 {
  u64 low, high;

  crow_u128() = default;
  constexpr crow_u128(u64 bottom, u64 top = 0) : low(bottom), high(top) {}
  explicit operator u64() const { return low; }
  // The bits that are cut off count for the rounding.
  explicit operator f64() const {
    if (high == 0) return f64(low);
    const int cut = 64 - __builtin_clzll(high);
    return f64((*this >> cut).low | (low << (64 - cut) != 0)) * f64(u64(1) << (cut - 1)) * 2;
  }

  friend bool operator==(crow_u128 a, crow_u128 b) { return a.low == b.low && a.high == b.high; }
  friend bool operator!=(crow_u128 a, crow_u128 b) { return !(a == b); }
  friend crow_u128 operator|(crow_u128 a, crow_u128 b) { return {a.low | b.low, a.high | b.high}; }
  friend crow_u128 operator&(crow_u128 a, crow_u128 b) { return {a.low & b.low, a.high & b.high}; }
  friend crow_u128 operator+(crow_u128 a, crow_u128 b) { return {a.low + b.low, a.high + b.high + (a.low > ~b.low)}; }
  friend crow_u128 operator-(crow_u128 a, crow_u128 b) { return {a.low - b.low, a.high - b.high - (a.low < b.low)}; }
  friend crow_u128 operator<<(crow_u128 a, int by) {
    if (by >= 64) return {0, a.low << (by - 64)};
    return {a.low << by, a.high << by | a.low >> 1 >> (63 - by)};
  }
  friend crow_u128 operator>>(crow_u128 a, int by) {
    if (by >= 64) return a.high >> (by - 64);
    return {a.low >> by | a.high << 1 << (63 - by), a.high >> by};
  }
  friend crow_u128 operator*(crow_u128 a, u64 b) {
    const u64 a0 = u32(a.low), a1 = a.low >> 32, b0 = u32(b), b1 = b >> 32;
    const u64 middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + u32(middle);
    return {a.low * b, a1 * b1 + (middle >> 32) + (other >> 32) + a.high * b};
  }
  friend crow_u128 operator/(crow_u128 a, u64 b) {
    crow_u128 quotient{0, a.high / b}, rest = a.high % b;
    for (int bit = 63; bit >= 0; --bit) {
      rest = rest << 1 | (a.low >> bit & 1);
      if (rest.high == 0 && rest.low < b) continue;
      rest = rest - b;
      quotient.low |= u64(1) << bit;
    }
    return quotient;
  }
  friend crow_u128 operator%(crow_u128 a, u64 b) { return a - a / b * b; }
  crow_u128& operator+=(crow_u128 other) { return *this = *this + other; }
  crow_u128& operator*=(u64 factor) { return *this = *this * factor; }
};
#endif
