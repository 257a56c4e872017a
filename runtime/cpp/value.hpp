// Copying, moving and dropping values of any type; pointers, arrays and boxes.
#pragma once
#include "../memory.hpp"
#include "number.hpp"

namespace crow {

struct Void {};

// C++ may assume that a loop or a recursion ends unless it does something. This counts as something.
CROW_COMMON void keep_looping() {
  __asm__ __volatile__("");
}

template <class T>
CROW_FAST T copy(const T& value) {
  return value;
}

template <class T>
CROW_FAST T take(const T& place) {
  return static_cast<T&&>(const_cast<T&>(place));
}

// Has the placement `new` that would otherwise need <new>.
struct Placed {
  CROW_COMMON static void* operator new(usize, void* place) { return place; }
};

template <class T>
struct Slot : Placed {
  T value;
};

template <class T>
CROW_FAST void copy_to(void* place, const T& value) {
  new (place) Slot<T>{{}, value};
}

template <class T>
CROW_FAST void move_to(void* place, T& value) {
  new (place) Slot<T>{{}, static_cast<T&&>(value)};
}

CROW_COMMON void take_bytes(void* place, void* value, usize size) {
  __builtin_memcpy(place, value, size);
  __builtin_memset(value, 0, size);
}

// As `move_to`. The optimiser needs the type; without it, one function for all types compiles sooner.
#ifdef __OPTIMIZE__
template <class T>
CROW_FAST void relocate(void* place, T* value, usize) {
  crow::move_to(place, *value);
}
#else
CROW_COMMON void relocate(void* place, void* value, usize size) {
  crow::take_bytes(place, value, size);
}
#endif

template <class T>
CROW_FAST void drop(T& value) {
  value.~T();
}

template <class T>
inline void copy_each(void* to, const void* from, isize count) noexcept {
  // A resource has no copy constructor, and its list is never shared.
  if constexpr (__is_constructible(T, const T&)) {
    for (isize i = 0; i < count; ++i) new (static_cast<T*>(to) + i) Slot<T>{{}, static_cast<const T*>(from)[i]};
  }
}

template <class T>
inline void drop_each(void* first, isize count) noexcept {
  for (isize i = 0; i < count; ++i) static_cast<T*>(first)[i].~T();
}

// GCC nests 900 instantiations and Crow 200 lists, so at most four may lead from here to the next `type_of`.
template <class T, bool is_plain = __is_trivially_copyable(T)>
inline constexpr crow_type type_of = {sizeof(T), copy_each<T>, drop_each<T>};

template <class T>
inline constexpr crow_type type_of<T, true> = {sizeof(T), nullptr, nullptr};

// A global that owns storage. It is zero before any code runs, and is never dropped.
template <class T>
union Global {
  constexpr Global() noexcept : bytes{} {}
  ~Global() {}
  char bytes[sizeof(T)];
  T value;
};

template <class T>
CROW_FAST T* non_null(T* pointer, crow_site site) {
  if (!pointer) crow_fail_null(site);
  return pointer;
}

template <class T>
CROW_FAST T* pointer_to(const T& place) {
  return const_cast<T*>(&place);
}

// What a pointer points to, where the program may have stored it as another type.
template <class T>
struct CROW_ALIASES Aliased {
  T value;
};

template <class T>
CROW_FAST Aliased<T>* aliased(T* pointer) {
  return reinterpret_cast<Aliased<T>*>(pointer);
}

template <class Signature>
using Code = Signature*;

CROW_COMMON u8* c_str(const char* literal) {
  return reinterpret_cast<u8*>(const_cast<char*>(literal));
}

template <class T, usize N>
struct Items {
  using Type = T[N];
};

template <class T>
struct Items<T, 0> {
  using Type = Void;
};

template <class T, usize N>
struct Array {
  typename Items<T, N>::Type items;

  CROW_FAST T& operator[](isize index) const {
    if constexpr (N == 0) {
      return *data();
    } else {
      return const_cast<T&>(items[index]);
    }
  }

  CROW_FAST T* data() const { return reinterpret_cast<T*>(const_cast<Array*>(this)); }

  CROW_FAST isize size() const { return N; }

  CROW_FAST T& at(i64 index, crow_site site, bool was_signed = true) const {
    if (index < 0 || index >= isize(N)) crow_fail_index(index, was_signed, N, site);
    return (*this)[index];
  }

  CROW_FAST static Array repeat(const T& element) {
    Array array{};
    for (isize i = 0; i < isize(N); ++i) array[i] = element;
    return array;
  }
};

// It is never copied, and drops its elements from the first to the last.
template <class T, usize N>
struct ResourceArray : Array<T, N> {
  ResourceArray() noexcept : Array<T, N>() {}
  template <class... Rest>
  ResourceArray(T first, Rest... rest) noexcept : Array<T, N>{{crow::take(first), crow::take(rest)...}} {}
  // With the default one, g++ 12 loses the first element at -O2.
  ResourceArray(ResourceArray&& other) noexcept : ResourceArray() {
    for (isize i = 0; i < isize(N); ++i) (*this)[i] = crow::take(other[i]);
  }
  ~ResourceArray() {
    for (isize i = 0; i < isize(N); ++i) crow::take((*this)[i]);
  }
  void operator=(ResourceArray other) noexcept {
    crow::drop(*this);
    crow::move_to(this, other);
  }
};

// A member that is kept as bytes, so that the compiler need not look into it.
template <class T, usize Size, usize Align>
struct Sealed {
  alignas(Align) char bytes[Size];
  Sealed() = default;
  Sealed(const T& value) noexcept { __builtin_memcpy(bytes, &value, Size); }
  T& open() const noexcept { return *reinterpret_cast<T*>(const_cast<char*>(bytes)); }
};

template <class T, usize Size, usize Align>
struct SealedOwner : Sealed<T, Size, Align> {
  SealedOwner() noexcept : Sealed<T, Size, Align>() {}
  SealedOwner(T value) noexcept { crow::move_to(this->bytes, value); }
  CROW_APART SealedOwner(const SealedOwner& other) noexcept : Sealed<T, Size, Align>() {
    crow::copy_to(this->bytes, other.open());
  }
  SealedOwner(SealedOwner&& other) noexcept : SealedOwner() { swap(other); }
  CROW_APART ~SealedOwner() { crow::drop(this->open()); }
  void operator=(SealedOwner other) noexcept { swap(other); }
  void swap(Sealed<T, Size, Align>& other) noexcept {
    const Sealed<T, Size, Align> own = *this;
    static_cast<Sealed<T, Size, Align>&>(*this) = other;
    other = own;
  }
};

CROW_COMMON void* unboxed(void* block) {
#ifdef CROW_LIBRARY
  if (!block) crow_fail_null(nullptr);  // An earlier panic may have left a value half moved.
#endif
  return static_cast<char*>(block) + 8;
}

template <class T>
class Box {
 public:
  constexpr Box() noexcept : block(nullptr) {}
  CROW_FAST Box(T value, crow_site site) : block(crow_box_new(&type_of<T>, site)) {
    crow::relocate(static_cast<char*>(block) + 8, &value, sizeof value);
  }
  CROW_FAST Box(const Box& other) : block(other.block) { crow_share(block); }
  CROW_FAST Box(Box&& other) : block(other.block) { other.block = nullptr; }
  CROW_FAST ~Box() {
#ifdef __OPTIMIZE__
    if (crow_release(block)) dispose(block);
#else
    crow_box_drop(block, &type_of<T>);
#endif
  }
  CROW_FAST void operator=(Box other) {
    void* old = block;
    block = other.block;
    other.block = old;
  }
  CROW_FAST T& operator*() const { return *static_cast<T*>(crow::unboxed(block)); }
  CROW_FAST T* operator->() const { return static_cast<T*>(crow::unboxed(block)); }

  CROW_FAST Box& unique(crow_site site) {
    block = crow_box_unique(block, &type_of<T>, site);
    return *this;
  }

 private:
  static void destroy(void* box, const crow_type*) noexcept {
    crow::drop(*reinterpret_cast<T*>(static_cast<char*>(box) + 8));
    crow_free(box, 8 + sizeof(T));
  }
  CROW_APART static void dispose(void* box) noexcept { crow_dispose(destroy, box, &type_of<T>); }
  void* block;
};

// What a function value has captured, or what a proto holds.
class Erased {
 public:
  constexpr Erased() noexcept : block(nullptr) {}
  CROW_FAST Erased(const Erased& other) : block(other.block) { crow_share(block); }
  CROW_FAST Erased(Erased&& other) : block(other.block) { other.block = nullptr; }
  CROW_FAST ~Erased() { crow_erased_drop(block); }
  CROW_COMMON void operator=(Erased other) {
    void* old = block;
    block = other.block;
    other.block = old;
  }

  template <class T>
  CROW_FAST T& content() const {
    return *reinterpret_cast<T*>(static_cast<crow_erased*>(block) + 1);
  }

  template <class T>
  CROW_FAST static Erased holding(T value, crow_site site) {
    Erased made;
    made.block = crow_erased_new(&type_of<T>, site);
    crow::relocate(static_cast<crow_erased*>(made.block) + 1, &value, sizeof value);
    return made;
  }

  CROW_COMMON Erased& unique(crow_site site) {
    block = crow_erased_unique(block, site);
    return *this;
  }

 private:
  void* block;
};

}  // namespace crow
