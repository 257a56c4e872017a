// Lists and strings.
#pragma once
#include "../bytes.hpp"
#include "value.hpp"

namespace crow {

template <class T>
struct List {
  crow_list raw;

  constexpr List() noexcept : raw{} {}
  constexpr List(const char* literal) noexcept : List(literal, isize(__builtin_strlen(literal))) {}
  constexpr List(const void* immortal, isize count) noexcept : raw{const_cast<void*>(immortal), count, nullptr} {}
  CROW_FAST List(const List& other) : raw(other.raw) { crow_share(raw.owner); }
  CROW_FAST List(List&& other) : raw(other.raw) { other.raw = {}; }
  CROW_FAST ~List() { crow_list_drop(&raw, &type_of<T>); }
  CROW_FAST void operator=(List other) {
    const crow_list old = raw;
    raw = other.raw;
    other.raw = old;
  }
  CROW_FAST T& operator[](isize index) const { return static_cast<T*>(raw.data)[index]; }

  CROW_FAST T* data() const { return static_cast<T*>(raw.data); }

  CROW_FAST isize size() const { return raw.len; }

  CROW_FAST T& at(i64 index, crow_site site, bool was_signed = true) const {
    if (u64(index) >= u64(raw.len)) crow_fail_index(index, was_signed, raw.len, site);
    return static_cast<T*>(raw.data)[index];
  }

  CROW_FAST bool is_unique() const { return crow_list_is_unique(&raw); }

  CROW_FAST List& unique(crow_site site) {
    crow_list_unique(&raw, &type_of<T>, site);
    return *this;
  }

  CROW_FAST T& edit(i64 index, crow_site site, bool was_signed = true) {
    crow_list_unique(&raw, &type_of<T>, site);
    return at(index, site, was_signed);
  }

  template <usize N>
  CROW_FAST static List of(T (&&elements)[N], crow_site site) {
    List made;
    T* slots = static_cast<T*>(crow_list_new(&made.raw, &type_of<T>, N, site));
    for (usize i = 0; i < N; ++i) crow::relocate(slots + i, elements + i, sizeof(T));
    return made;
  }

  CROW_FAST static List repeat(const T& element, isize count, crow_site site) {
    List made;
    const T own = element;
    crow_list_repeat(&made.raw, &type_of<T>, &own, count, site);
    return made;
  }

  CROW_FAST static List from_raw(const T* first, isize count, crow_site site) {
    List made;
    crow_copy(crow_list_new(&made.raw, &type_of<T>, count, site), &type_of<T>, first, count);
    return made;
  }

  CROW_FAST List part(isize start, isize end) const {
    List made;
    crow_list_slice(&made.raw, &raw, &type_of<T>, start, end);
    return made;
  }

  template <class Row = T>
  CROW_FAST Row row(isize index) const {
    Row made;
    crow_list_row(&made.raw, &raw, index);
    return made;
  }

  CROW_FAST List part_from(isize start) const { return part(start, raw.len); }

  CROW_FAST List slice(isize start, isize end, crow_site site) const {
    if (u64(start) > u64(end) || u64(end) > u64(raw.len)) crow_fail_slice(start, end, raw.len, site);
    return part(start, end);
  }

  CROW_FAST List slice_from(isize start, crow_site site) const { return slice(start, raw.len, site); }

  CROW_FAST void push(T element, crow_site site) {
    crow::relocate(crow_list_push(&raw, &type_of<T>, 1, site), &element, sizeof element);
  }

  // Of 2 to 4 scalars. GCC would keep a loop.
  template <usize N>
  CROW_FAST void push_all(const T (&elements)[N], crow_site site) {
    T* slots = static_cast<T*>(crow_list_push(&raw, &type_of<T>, N, site));
    slots[0] = elements[0];
    slots[1] = elements[1];
    if constexpr (N > 2) slots[2] = elements[2];
    if constexpr (N > 3) slots[3] = elements[3];
  }

  CROW_FAST T pop() {
    Global<T> last;
    crow_list_pop(&last.value, &raw, &type_of<T>);
    return crow::take(last.value);
  }

  CROW_FAST void append(const List& other, crow_site site) {
    crow_list_append(&raw, &type_of<T>, other.raw.data, other.raw.len, site);
  }

  CROW_FAST void reserve(isize more, crow_site site) { crow_list_reserve(&raw, &type_of<T>, more, site); }

  CROW_FAST void truncate(isize len) { crow_list_truncate(&raw, &type_of<T>, len); }
};

using Str = List<u8>;

// These tell a debugger that the innermost `u8` of a type is a `char` or a number, and not part of a `str`.
template <class T>
using OfChars = T;

template <class T>
using OfBytes = T;

template <class T>
CROW_FAST List<T> concat(List<T> left, const typename Exactly<List<T>>::Type& right, crow_site site) {
  left.append(right, site);
  return left;
}

CROW_COMMON bool equal(const Str& a, const Str& b) {
  return crow_bytes_equal(&a.raw, &b.raw);
}

CROW_COMMON int compare(const Str& a, const Str& b) {
  return crow_bytes_compare(&a.raw, &b.raw);
}

CROW_COMMON u64 hash(const Str& text) {
  return crow_bytes_hash(&text.raw);
}

CROW_COMMON Str terminated(const Str& text, crow_site site) {
  Str made;
  crow_bytes_terminated(&made.raw, &text.raw, site);
  return made;
}

}  // namespace crow
