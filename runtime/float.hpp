// Floats as text. The shortest digits come from Raffaello Giulietti's Schubfach algorithm.
#pragma once
#include "text.hpp"

#include <stdio.h>

// The number `digits` times a base to the power `exponent`.
struct crow_scaled {
  u64 digits;
  int exponent;
};

// The leading 128 bits of 10^power, rounded up. They are worked out on first use, in place of a table of 617.
static crow_u128 crow_power_of_ten(int power) {
  static CROW_PER_THREAD crow_u128 known[617];
  crow_u128& bits = known[power + 292];
  if (bits != 0) return bits;
  constexpr int count = 20;
  u64 limbs[count] = {};
  limbs[power < 0 ? count - 1 : 2] = 1;
  for (int step = 0; step < (power < 0 ? -power : power); ++step) {
    crow_u128 carry = 0;
    for (int i = 0; i < count; ++i) {
      u64& limb = limbs[power < 0 ? count - 1 - i : i];
      const crow_u128 wide = power < 0 ? carry << 64 | limb : crow_u128(limb) * 5 + carry;
      limb = u64(power < 0 ? wide / 5 : wide);
      carry = power < 0 ? wide % 5 : wide >> 64;
    }
  }
  int top = count - 1;
  while (limbs[top] == 0) --top;
  const int spare = __builtin_clzll(limbs[top]);
  bits = (crow_u128(limbs[top]) << 64 | limbs[top - 1]) << spare | crow_u128(limbs[top - 2]) << spare >> 64;
  const bool exact = power >= 0 && power <= 55;
  return bits += !exact;
}

static u64 crow_multiply_to_odd(crow_u128 power, u64 factor) {
  const crow_u128 product = (power >> 64) * factor + (crow_u128(u64(power)) * factor >> 64);
  return u64(product >> 64) | (u64(product) > 1);
}

// A finite value that is not negative, as an integer times a power of two.
static crow_scaled crow_binary_parts(f64 value, bool is_f32) {
  const int fraction_bits = is_f32 ? 23 : 52, bias = is_f32 ? 150 : 1075;
  const u64 bits = is_f32 ? __builtin_bit_cast(u32, f32(value)) : __builtin_bit_cast(u64, value);
  const int biased = int(bits >> fraction_bits);
  const u64 hidden = u64(1) << fraction_bits, fraction = bits & (hidden - 1);
  return biased == 0 ? crow_scaled{fraction, 1 - bias} : crow_scaled{fraction | hidden, biased - bias};
}

// The decimal with the fewest digits that reads back as `value`, which is positive; it may end in zeros.
static crow_scaled crow_shortest(f64 value, bool is_f32) {
  const auto [digits, exponent] = crow_binary_parts(value, is_f32);
  const bool nearer_below = digits == u64(1) << (is_f32 ? 23 : 52) && exponent > (is_f32 ? -149 : -1074);
  const int scale = (exponent * 1262611 - (nearer_below ? 524031 : 0)) >> 22;
  const int shift = exponent + (-scale * 1741647 >> 19) + 1;
  const crow_u128 power = crow_power_of_ten(-scale);
  // In quarters of 10^scale: the value, and the least and most that round to it.
  const u64 middle = crow_multiply_to_odd(power, 4 * digits << shift);
  const u64 least = crow_multiply_to_odd(power, (4 * digits - 2 + nearer_below) << shift) + digits % 2;
  const u64 most = crow_multiply_to_odd(power, (4 * digits + 2) << shift) - digits % 2;
  const u64 units = middle / 4, tens = units / 10;
  if (const bool up = 40 * tens + 40 <= most; tens != 0 && up != (least <= 40 * tens)) {
    return {tens + up, scale + 1};
  }
  if (const bool up = 4 * units + 4 <= most; up != (least <= 4 * units)) return {units + up, scale};
  return {units + (middle % 4 + units % 2 > 2), scale};
}

// Writes `digits` with a point before the last `decimals` of them.
static void crow_write_pointed(crow_list* text, u64 digits, isize decimals) {
  char buffer[48];
  char* const end = buffer + sizeof buffer;
  char* first = crow_decimal_digits(end, digits);
  while (end - first <= decimals) *--first = '0';
  if (decimals != 0) {
    crow_move_bytes(first - 1, first, end - first - decimals);
    --first;
    end[-decimals - 1] = '.';
  }
  crow_write_bytes(text, first, end - first);
}

static void crow_write_shortest(crow_list* text, f64 value, bool is_f32) {
  if (value == 0) return crow_write_bytes(text, "0.0", 3);
  auto [digits, exponent] = crow_shortest(value, is_f32);
  for (; digits % 10 == 0; digits /= 10) ++exponent;
  int after_first = 0;
  for (u64 bound = 10; bound <= digits; bound *= 10) ++after_first;
  const int magnitude = exponent + after_first;
  if (magnitude < -4 || magnitude >= 16) {
    crow_write_pointed(text, digits, after_first);
    crow_write_bytes(text, "e", 1);
    return crow_write_int(text, magnitude, true, "+03");
  }
  for (; exponent >= 0; --exponent) digits *= 10;
  crow_write_pointed(text, digits, -exponent);
}

// Rounds the exact value, halves to even. What does not fit in 128 bits is left to the C library.
static void crow_write_fixed(crow_list* text, f64 value, isize decimals) {
  const auto [digits, exponent] = crow_binary_parts(value, false);
  if (decimals <= 19 && exponent < 0 && exponent > -128) {
    crow_u128 scaled = digits;
    for (isize i = 0; i < decimals; ++i) scaled *= 10;
    const crow_u128 half = crow_u128(1) << (-exponent - 1);
    const crow_u128 rounded = (scaled + half - 1 + (scaled >> -exponent & 1)) >> -exponent;
    if (rounded >> 64 == 0) return crow_write_pointed(text, u64(rounded), decimals);
  }
  constexpr isize most_decimals = 1074;
  char buffer[400 + most_decimals];
  const isize exact = decimals < most_decimals ? decimals : most_decimals;
  const isize len = snprintf(buffer, sizeof buffer, "%.*f", int(exact), value);
  // Between the two runs of digits stands the locale's own point, which may take several bytes.
  isize whole = 0;
  while (buffer[whole] >= '0' && buffer[whole] <= '9') ++whole;
  crow_write_bytes(text, buffer, whole);
  crow_write_bytes(text, ".", exact != 0);
  crow_write_bytes(text, buffer + len - exact, exact);
  crow_fill(crow_write_room(text, decimals - exact), &crow_byte_type, "0", decimals - exact);
}

CROW_API void crow_write_float(crow_list* text, f64 value, bool is_f32, const char* spec_text) {
  const crow_spec spec = crow_read_spec(spec_text);
  const isize start = text->len;
  const bool negative = __builtin_signbit(value), is_nan = __builtin_isnan(value);
  if (!is_nan && (negative || spec.plus)) crow_write_bytes(text, negative ? "-" : "+", 1);
  if (is_nan || __builtin_isinf(value)) {
    crow_write_bytes(text, is_nan ? "nan" : "inf", 3);
  } else if (spec.decimals < 0) {
    crow_write_shortest(text, __builtin_fabs(value), is_f32);
  } else {
    crow_write_fixed(text, __builtin_fabs(value), spec.decimals);
  }
  if (spec_text) crow_pad(text, start, spec, true);
}
