// What the uses of headers are written with.

// An integer that does not fit panics.
template <class To, class From>
To crow_exactly(From&& value, [[maybe_unused]] const char* site) {
  using Given = crow_Bare<From>;
  if constexpr (crow_is_integer<Given> && crow_is_integer<To> && !(sizeof(To) == 1 && sizeof(Given) == 1)) {
    return crow_narrow<To, Given>(value, site);
  } else if constexpr (crow_is_pointer<Given> && crow_is_pointer<To> && !crow_converts<From, To>) {
    return (To)value;
  } else {
    return static_cast<From&&>(value);
  }
}

#define CROW_PASS(operand) static_cast<decltype(operand)&&>(operand)
#define CROW_UNWRAP(...) __VA_ARGS__

// Unlike a bare literal, which compilers let pass, this is no `char*`.
template <class T> constexpr T& crow_literal(T& text) { return text; }

template <class Base> Base* crow_upcast(crow_Id<Base*> pointer) { return pointer; }
template <class Base> Base& crow_as_reference(crow_Id<Base&> object) { return object; }

template <class S>
const char* crow_c_string(const S& text, const char* site) {
  if (text.find('\0') != S::npos) crow_panic("a string with a NUL in it cannot be a C string", site);
  return text.c_str();
}

template <class T>
T* crow_not_null(T* pointer, const char* site) {
  if (!pointer) crow_panic("null pointer", site);
  return pointer;
}

// Follows `operator->` to a pointer.
template <class T> T& crow_through(T* pointer, const char* site, int) { return *crow_not_null(pointer, site); }
template <class T> auto crow_through(T& object, const char* site, long) -> decltype(*object.operator->()) {
  if constexpr (crow_is_pointer<decltype(object.operator->())>) return *crow_not_null(object.operator->(), site);
  else return *object.operator->();
}
struct crow_NoArrow {};
template <class T, class = void> struct crow_Arrow : crow_Is<crow_NoArrow> {};
template <class T>
struct crow_Arrow<T, decltype(void(crow_through(crow_some<T&>(), "", 0)))> : crow_Is<decltype(crow_through(crow_some<T&>(), "", 0))> {};

namespace crow_ranges {
template <class T, crow_usize count> T* first(T (&array)[count], int) { return array; }
template <class T, crow_usize count> T* last(T (&array)[count], int) { return array + count; }
template <class T> auto first(T& range, int) -> decltype(range.begin()) { return range.begin(); }
template <class T> auto last(T& range, int) -> decltype(range.end()) { return range.end(); }
template <class T> auto first(T& range, long) -> decltype(begin(range)) { return begin(range); }
template <class T> auto last(T& range, long) -> decltype(end(range)) { return end(range); }
}  // namespace crow_ranges

template <class To, class From> auto crow_cast(From* pointer, int) -> decltype(static_cast<To>(pointer)) { return static_cast<To>(pointer); }
template <class To, class From> To crow_cast(From* pointer, long) { return reinterpret_cast<To>(pointer); }

inline void crow_check_bits(bool fits, const char* site) {
  if (!fits) crow_panic("value out of range: it does not fit in the bit-field", site);
}

// A temporary that C++ would make for an argument, kept to the end of Crow's statement.
template <class T>
struct crow_Temporary {
  struct Box { T value; };
  alignas(Box) unsigned char room[sizeof(Box)];
  Box* box = nullptr;
  crow_Temporary() {}
  crow_Temporary(const crow_Temporary&) = delete;
  ~crow_Temporary() { spot(); }
  crow_Spot spot() {
    if (Box* old = box) box = nullptr, old->~Box();
    return {room};
  }
  using Given = typename crow_Either<crow_same<T, const T>, crow_Is<T&>, crow_Is<T&&>>::Type;
  Given keep(Box* made) { return static_cast<Given>((box = made)->value); }
};

// A `std::initializer_list` of an array. Only Microsoft's has a public constructor, and the others are a pointer and a length.
template <class List, class T, crow_usize length>
List crow_list_of(const T (&elements)[length]) {
  if constexpr (__is_constructible(List, const T*, const T*)) {
    return List(elements, elements + length);
  } else {
    const struct { const T* first; crow_usize count; } parts = {elements, length};
    static_assert(sizeof parts == sizeof(List));
    struct { List list; } made;
    __builtin_memcpy(static_cast<void*>(&made), &parts, sizeof parts);
    return made.list;
  }
}

// The last form of a pointer.
template <class P>
struct crow_Pointer {
  P pointer;
  template <class T, class = crow_If<crow_same<crow_Loose<T*>, crow_Loose<P>>>>
  operator T*() const { return (T*)pointer; }
};
