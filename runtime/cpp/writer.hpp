// Printing and formatting: a chain of calls, each of which writes one piece.
#pragma once
#include "../float.hpp"
#include "sequence.hpp"

namespace crow {

CROW_COMMON void print(const char* literal) {
  crow_print_bytes(1, literal, isize(__builtin_strlen(literal)));
}

CROW_COMMON void eprint(const char* literal) {
  crow_print_bytes(2, literal, isize(__builtin_strlen(literal)));
}

[[noreturn]] CROW_COMMON void panic(const char* literal, crow_site site) {
  crow_panic_bytes(literal, isize(__builtin_strlen(literal)), site);
}

// A spec whose width or decimals are known only as the program runs.
struct Spec {
  char complete[24];

  CROW_COMMON Spec(const char* spec, int first, int second = 0) { crow_complete_spec(complete, spec, first, second); }
};

// Appends to a string, or else puts together a line of its own to print or panic with.
struct Writer {
  crow_list line, *target;

  CROW_FAST Writer() : target(&line) { crow_line_begin(&line); }
  CROW_FAST explicit Writer(Str& string) : line{}, target(&string.raw) {}
#ifdef CROW_LIBRARY
  ~Writer() { crow_list_drop(&line, &crow_byte_type); }
#endif

  CROW_COMMON Writer& text(const char* literal) {
    crow_write_bytes(target, literal, isize(__builtin_strlen(literal)));
    return *this;
  }

  CROW_COMMON Writer& string(const Str& value, const char* spec = nullptr) {
    crow_write_str(target, &value.raw, false, spec);
    return *this;
  }

  CROW_COMMON Writer& quoted_string(const Str& value, const char* spec = nullptr) {
    crow_write_str(target, &value.raw, true, spec);
    return *this;
  }

  CROW_COMMON Writer& character(u8 value, const char* spec = nullptr) {
    crow_write_char(target, value, false, spec);
    return *this;
  }

  CROW_COMMON Writer& quoted_character(u8 value, const char* spec = nullptr) {
    crow_write_char(target, value, true, spec);
    return *this;
  }

  CROW_COMMON Writer& integer(i64 value, const char* spec = nullptr) {
    crow_write_int(target, value, true, spec);
    return *this;
  }

  CROW_COMMON Writer& natural(u64 value, const char* spec = nullptr) {
    crow_write_int(target, i64(value), false, spec);
    return *this;
  }

  CROW_COMMON Writer& float32(f32 value, const char* spec = nullptr) {
    crow_write_float(target, f64(value), true, spec);
    return *this;
  }

  CROW_COMMON Writer& float64(f64 value, const char* spec = nullptr) {
    crow_write_float(target, value, false, spec);
    return *this;
  }

  CROW_COMMON Writer& boolean(bool value, const char* spec = nullptr) {
    crow_write_bool(target, value, spec);
    return *this;
  }

  CROW_COMMON Writer& address(const void* value, const char* spec = nullptr) {
    crow_write_pointer(target, value, spec);
    return *this;
  }

  CROW_COMMON void to_output() { crow_line_print(&line, 1); }

  CROW_COMMON void to_errors() { crow_line_print(&line, 2); }

  [[noreturn]] CROW_COMMON void to_panic(crow_site site) { crow_line_panic(&line, site); }
};

}  // namespace crow
