// Values as text, appended to a string. A value is written first, and then padded where it stands.
#pragma once
#include "bytes.hpp"
#include "process.hpp"

CROW_API void crow_write_bytes(crow_list* text, const void* data, isize count) {
  crow_list_append(text, &crow_byte_type, data, count, nullptr);
}

static char* crow_write_room(crow_list* text, isize count) {
  crow_list_reserve(text, &crow_byte_type, count, nullptr);
  return static_cast<char*>(crow_list_extend(text, &crow_byte_type, count));
}

struct crow_spec {
  const char* fill = " ";
  isize fill_size = 1, width = 0, decimals = -1;
  char align = 0, base = 0;
  bool plus = false, zero = false;
};

static isize crow_read_count(const char*& at) {
  isize count = 0;
  while (*at >= '0' && *at <= '9') count = 10 * count + (*at++ - '0');
  return count;
}

// The compiler has checked the spec, and writes a fill before any alignment.
static crow_spec crow_read_spec(const char* at) {
  crow_spec spec;
  if (!at) return spec;
  isize first = 1;
  while ((at[first] & 0xC0) == 0x80) ++first;
  if (at[first] == '<' || at[first] == '^' || at[first] == '>') {
    spec.fill = at;
    spec.fill_size = first;
    spec.align = at[first];
    at += first + 1;
  }
  at += spec.plus = *at == '+';
  at += spec.zero = *at == '0';
  spec.width = crow_read_count(at);
  if (*at == '.') spec.decimals = crow_read_count(++at);
  spec.base = *at;
  return spec;
}

// Counts as `code_points()` does, where each broken sequence is one, and stops at `most`.
static isize crow_count_code_points(const u8* at, const u8* end, isize most) {
  isize count = 0;
  for (; at != end && count < most; ++count) {
    const u8 lead = *at++;
    if (lead < 0xC2 || lead > 0xF4) continue;
    u8 low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80, high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (int left = 1 + (lead >= 0xE0) + (lead >= 0xF0); left != 0 && at != end && *at >= low && *at <= high; --left) {
      ++at;
      low = 0x80;
      high = 0xBF;
    }
  }
  return count;
}

// Widens what has been written from `start` on. Zeros go between a number's sign and its digits.
static void crow_pad(crow_list* text, isize start, crow_spec spec, bool is_number) {
  const u8* bytes = static_cast<u8*>(text->data);
  const isize missing =
      spec.width - (is_number ? text->len - start : crow_count_code_points(bytes + start, bytes + text->len, spec.width));
  if (missing <= 0) return;
  if (spec.zero && is_number) {
    start += bytes[start] == '-' || bytes[start] == '+';
    spec = {"0"};
  }
  const char align = spec.align ? spec.align : is_number ? '>' : '<';
  const isize before = align == '>' ? missing : align == '^' ? missing / 2 : 0, len = text->len - start;
  char* value = crow_write_room(text, missing * spec.fill_size) - len;
  crow_move_bytes(value + before * spec.fill_size, value, len);
  for (isize i = 0; i < missing; ++i) {
    crow_move_bytes(value + i * spec.fill_size + (i < before ? 0 : len), spec.fill, spec.fill_size);
  }
}

// Writes backwards from `end`, and gives the first digit.
static char* crow_decimal_digits(char* end, u64 value) {
  for (; value >= 100; value /= 100) {
    const u32 pair = u32(value % 100);
    *--end = char('0' + pair % 10);
    *--end = char('0' + pair / 10);
  }
  *--end = char('0' + u32(value) % 10);
  if (value >= 10) *--end = char('0' + u32(value) / 10);
  return end;
}

// Copies `spec` into the 24 bytes at `out`, with the counts, which are at most 65535, in place of its `{}`s.
CROW_API void crow_complete_spec(char* out, const char* spec, int first, int second) {
  while (*spec) {
    if (spec[0] != '{' || spec[1] != '}') {
      *out++ = *spec++;
      continue;
    }
    char buffer[5];
    for (char* digit = crow_decimal_digits(buffer + 5, u64(first)); digit != buffer + 5;) *out++ = *digit++;
    first = second;
    spec += 2;
  }
  *out = 0;
}

static char* crow_digits(char* end, u64 value, char base) {
  if (!base) return crow_decimal_digits(end, value);
  const int bits = base == 'b' ? 1 : base == 'o' ? 3 : 4;
  do {
    *--end = (base == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[value & ((1u << bits) - 1)];
    value >>= bits;
  } while (value != 0);
  return end;
}

CROW_API void crow_write_int(crow_list* text, i64 value, bool is_signed, const char* spec_text) {
  const crow_spec spec = crow_read_spec(spec_text);
  const bool negative = is_signed && value < 0;
  char buffer[65];
  char* const end = buffer + sizeof buffer;
  char* first = crow_digits(end, negative ? 0 - u64(value) : u64(value), spec.base);
  if (negative || spec.plus) *--first = negative ? '-' : '+';
  crow_write_bytes(text, first, end - first);
  if (spec_text) crow_pad(text, text->len - (end - first), spec, true);
}

static void crow_write_padded(crow_list* text, const void* data, isize count, const char* spec) {
  crow_write_bytes(text, data, count);
  if (spec) crow_pad(text, text->len - count, crow_read_spec(spec), false);
}

// Bytes above 127 stay as they are in a string, where they are parts of characters.
static void crow_write_quoted(crow_list* text, const u8* bytes, isize count, char quote, const char* spec) {
  const isize start = text->len;
  crow_write_bytes(text, &quote, 1);
  for (isize i = 0; i < count; ++i) {
    const u8 byte = bytes[i];
    const int letter = byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte == '\t' ? 't' : byte == 0 ? '0' : byte;
    char escape[] = {'\\', char(letter), '0', '0'};
    if (letter != byte || byte == '\\' || byte == quote) {
      crow_write_bytes(text, escape, 2);
    } else if (byte < ' ' || byte == 127 || (byte > 127 && quote == '\'')) {
      escape[1] = 'x';
      crow_digits(escape + 4, byte, 'x');
      crow_write_bytes(text, escape, 4);
    } else {
      *crow_write_room(text, 1) = char(byte);
    }
  }
  crow_write_bytes(text, &quote, 1);
  if (spec) crow_pad(text, start, crow_read_spec(spec), false);
}

CROW_API void crow_write_str(crow_list* text, const crow_list* value, bool quoted, const char* spec) {
  if (quoted) return crow_write_quoted(text, static_cast<u8*>(value->data), value->len, '"', spec);
  crow_write_padded(text, value->data, value->len, spec);
}

CROW_API void crow_write_char(crow_list* text, u8 value, bool quoted, const char* spec) {
  if (quoted) return crow_write_quoted(text, &value, 1, '\'', spec);
  crow_write_padded(text, &value, 1, spec);
}

CROW_API void crow_write_bool(crow_list* text, bool value, const char* spec) {
  crow_write_padded(text, value ? "true" : "false", value ? 4 : 5, spec);
}

CROW_API void crow_write_pointer(crow_list* text, const void* value, const char* spec) {
  if (!value) return crow_write_padded(text, "null", 4, spec);
  char buffer[18];
  char* first = crow_digits(buffer + sizeof buffer, u64(value), 'x');
  *--first = 'x';
  *--first = '0';
  crow_write_padded(text, first, buffer + sizeof buffer - first, spec);
}

// A line is put together before it is printed, so that lines from several threads stay whole.
CROW_API void crow_line_begin(crow_list* line) {
  crow_list_new(line, &crow_byte_type, 200, nullptr);
  line->len = 0;
}

CROW_API void crow_line_print(crow_list* line, int stream) {
  crow_print_bytes(stream, line->data, line->len);
  crow_list_drop(line, &crow_byte_type);
  *line = {};
}

CROW_API CROW_FAILS void crow_line_panic(crow_list* line, crow_site site) {
  crow_panic_bytes(line->data, line->len, site);
}
