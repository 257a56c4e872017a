// What carries values between Crow and imported headers. It includes nothing, so that a question about a small header
// stays quick, and it stands above the headers, out of reach of their macros.
struct crow_Spot {
  void* address;
};
inline void* operator new(decltype(sizeof 0), crow_Spot spot) { return spot.address; }
inline void operator delete(void*, crow_Spot) {}

inline namespace @UNIT@_bridge {

using crow_i8 = signed char;
using crow_i16 = short;
using crow_i64 = __INT64_TYPE__;
using crow_isize = __PTRDIFF_TYPE__;
using crow_u8 = unsigned char;
using crow_u16 = unsigned short;
using crow_uint = unsigned;
using crow_u64 = __UINT64_TYPE__;
using crow_usize = __SIZE_TYPE__;

// These come from the runtime.
[[noreturn]] inline void crow_panic(const char* message, const char* site);
[[noreturn]] inline void crow_out_of_range(crow_i64 value, bool is_signed, int bits, bool to_signed, const char* site);
inline void crow_set_text(void* text, const char* bytes, crow_usize count, const char* site);
inline void* crow_allocate_object(crow_usize size, crow_usize align);
inline void crow_free_object(void* address, crow_usize align);

// Questions about types.

template <class T> struct crow_Is { using Type = T; };
template <class T> using crow_Id = typename crow_Is<T>::Type;
template <bool, class T = void> struct crow_When {};
template <class T> struct crow_When<true, T> : crow_Is<T> {};
template <bool holds, class T = void> using crow_If = typename crow_When<holds, T>::Type;
template <class, class> constexpr bool crow_same = false;
template <class T> constexpr bool crow_same<T, T> = true;
template <class T> T&& crow_some() { __builtin_trap(); }

template <class T> struct crow_Stripped : crow_Is<T> {};
template <class T> struct crow_Stripped<T&> : crow_Stripped<T> {};
template <class T> struct crow_Stripped<T&&> : crow_Stripped<T> {};
template <class T> struct crow_Stripped<const T> : crow_Is<T> {};
template <class T> struct crow_Stripped<volatile T> : crow_Is<T> {};
template <class T> struct crow_Stripped<const volatile T> : crow_Is<T> {};
template <class T> using crow_Bare = typename crow_Stripped<T>::Type;
template <class T> using crow_Target = crow_Bare<decltype(*crow_some<T>())>;

// A function, or an array of unknown length, is had as a pointer.
template <class T, class = void> struct crow_Decayed : crow_Is<T> {};
template <class T> struct crow_Decayed<T[]> : crow_Is<T*> {};
template <class T> struct crow_Decayed<T, crow_If<crow_same<T, const T> && !crow_same<T, void>>> : crow_Is<T*> {};
template <class T> using crow_Value = typename crow_Decayed<crow_Bare<T>>::Type;

template <class...> struct crow_Types {};
template <int index, class> struct crow_Nth;
template <template <class...> class C, class T, class... Rest> struct crow_Nth<0, C<T, Rest...>> : crow_Is<T> {};
template <int index, template <class...> class C, class T, class... Rest>
struct crow_Nth<index, C<T, Rest...>> : crow_Nth<index - 1, crow_Types<Rest...>> {};
template <int index, class T> using crow_Argument = crow_Bare<typename crow_Nth<index, T>::Type>;

template <class From, class To, class = void> constexpr bool crow_converts = false;
template <class From, class To>
constexpr bool crow_converts<From, To, decltype(crow_some<void (*)(To)>()(crow_some<From>()))> = true;
template <class T, class = void> constexpr crow_usize crow_size_of = 0;
template <class T> constexpr crow_usize crow_size_of<T, crow_If<sizeof(T) != 0>> = sizeof(T);
template <class T> constexpr bool crow_is_pointer = false;
template <class T> constexpr bool crow_is_pointer<T*> = true;
template <class T> constexpr bool crow_is_float = crow_same<T, float> || crow_same<T, double> || crow_same<T, long double>;
template <class T, class = void> constexpr bool crow_is_integer = false;
template <class T>
constexpr bool crow_is_integer<T, crow_If<!__is_class(T) && !__is_enum(T), decltype(void(T() % 2))>> = !crow_same<T, bool>;

// A type as Crow sees it: `const` is ignored behind a pointer, and an integer is only its size and sign.
template <int size, bool is_signed> struct crow_Integer;
template <class T, class = void> struct crow_Seen : crow_Is<T> {};
template <class T> using crow_Loose = typename crow_Seen<crow_Bare<T>>::Type;
template <class T> struct crow_Seen<T*> : crow_Is<crow_Loose<T>*> {};
template <class T>
struct crow_Seen<T, crow_If<crow_is_integer<T> && !crow_same<T, char>>> : crow_Is<crow_Integer<sizeof(T), T(-1) < 0>> {};

template <class From, class To>
constexpr bool crow_fits = crow_is_pointer<From> && crow_is_pointer<To>
                               ? crow_same<crow_Loose<From>, crow_Loose<To>> || crow_same<To, void*> || crow_converts<From, To>
                               : crow_converts<From, To> && !(crow_is_float<From> && !crow_is_float<To>);

// An integer that does not fit panics.
template <class To, class From>
To crow_exactly(From&& value, [[maybe_unused]] const char* site) {
  using Given = crow_Bare<From>;
  if constexpr (crow_is_integer<Given> && crow_is_integer<To> && !(sizeof(To) == 1 && sizeof(Given) == 1)) {
    if (Given(To(value)) != value || (To(value) < 0) != (value < 0)) {
      crow_out_of_range(crow_i64(value), Given(-1) < 0, 8 * sizeof(To), To(-1) < 0, site);
    }
    return To(value);
  } else if constexpr (crow_is_pointer<Given> && crow_is_pointer<To> && !crow_converts<From, To>) {
    return (To)value;
  } else {
    return static_cast<From&&>(value);
  }
}

// What the uses of headers are written with.

#define CROW_PASS(operand) static_cast<decltype(operand)&&>(operand)
#define CROW_UNWRAP(...) __VA_ARGS__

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

// The last form of a pointer.
template <class P>
struct crow_Pointer {
  P pointer;
  template <class T, class = crow_If<crow_same<crow_Loose<T*>, crow_Loose<P>>>>
  operator T*() const { return (T*)pointer; }
};

// Codecs. One makes the C++ `Type` from the bytes of a Crow value (`read`, or `give` if those are then dropped), and
// the reverse, into zeroed bytes (`write`, or `lend` for the argument of a call).

struct crow_Nothing {
  using Type = void;
  static constexpr crow_usize size = 1;
  static void give(void*) {}
};

template <class Codec>
struct crow_Copying {
  static decltype(auto) give(void* from) { return Codec::read(from); }
  template <class From> static void* lend(void* room, From&& value, const char* site) {
    Codec::write(room, static_cast<From&&>(value), site);
    return room;
  }
};

template <class T>
struct crow_Scalar : crow_Copying<crow_Scalar<T>> {
  using Type = T;
  static constexpr crow_usize size = sizeof(T);
  template <class From> static constexpr bool takes = crow_fits<crow_Bare<From>, T>;
  static T read(void* from) {
    T value;
    __builtin_memcpy(&value, from, size);
    return value;
  }
  template <class From> static void write(void* to, From&& given, const char* site) {
    const T value = crow_exactly<T>(static_cast<From&&>(given), site);
    __builtin_memcpy(to, &value, size);
  }
};

template <class T>
struct crow_Plain : crow_Copying<crow_Plain<T>> {
  using Type = T;
  static constexpr crow_usize size = sizeof(T);
  template <class From> static constexpr bool takes = crow_converts<From, const T&>;
  static T read(void* from) { return *static_cast<T*>(from); }
  static void write(void* to, const T& value, const char*) { ::new (crow_Spot{to}) T(value); }
};

struct crow_Sequence {
  char* data;
  long long length;
  void* owner;
  explicit crow_Sequence(void* from) { __builtin_memcpy(static_cast<void*>(this), from, sizeof *this); }
};

template <class T, class = void> constexpr bool crow_is_text = false;
template <class T> constexpr bool crow_is_text<T, decltype(void(crow_some<T>().size()), void(crow_some<T>().substr(0)))> = true;

template <class S>
struct crow_Text : crow_Copying<crow_Text<S>> {
  using Type = S;
  static constexpr crow_usize size = sizeof(crow_Sequence);
  template <class From> static constexpr bool takes = crow_is_text<From> || crow_converts<From, const S&>;
  static S read(void* from) {
    const crow_Sequence text(from);
    return S(text.data ? text.data : "", crow_usize(text.length));
  }
  template <class From> static void write(void* to, From&& text, const char* site) {
    if constexpr (crow_is_text<From>) crow_set_text(to, text.data(), text.size(), site);
    else if constexpr (crow_converts<From, const char*>) write(to, S(crow_not_null<const char>(text, site)), site);
    else write<const S&>(to, text, site);
  }
};

// `&text`, which is written back however the call ends.
template <class S>
struct crow_LentText {
  void* place;
  const char* site;
  S text = crow_Text<S>::read(place);
  operator S&() { return text; }
  operator S*() { return &text; }
  ~crow_LentText() { crow_set_text(place, text.data(), text.size(), site); }
};

// One that the result of the call may refer to. It is written back again if it has changed when its statement ends.
template <class S>
struct crow_LastingText {
  void* place;
  const char* site;
  S text = crow_Text<S>::read(place), written = text;
  void write_back() {
    if (text != written) crow_set_text(place, text.data(), text.size(), site), written = text;
  }
  ~crow_LastingText() { write_back(); }

  struct Call {
    crow_LastingText& lent;
    operator S&() { return lent.text; }
    operator S*() { return &lent.text; }
    ~Call() { lent.write_back(); }
  };
};

// The strings of which an object's overrides have returned views.
template <class Set>
struct crow_Texts {
  Set all;
  bool is_locked = false;
  template <class Wanted>
  Wanted keep(typename Set::value_type text, [[maybe_unused]] const char* site) {
    while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) {}
    struct Unlock {
      bool* flag;
      ~Unlock() { __atomic_clear(flag, __ATOMIC_RELEASE); }
    } unlock{&is_locked};
    const auto& kept = *all.insert(static_cast<decltype(text)&&>(text)).first;
    if constexpr (crow_same<Wanted, const char*>) return crow_c_string(kept, site);
    else return kept;
  }
};

template <class V, class Element>
struct crow_List : crow_Copying<crow_List<V, Element>> {
  using Type = V;
  static constexpr crow_usize size = sizeof(crow_Sequence);
  template <class> static constexpr bool takes = false;
  static V read(void* from) {
    const crow_Sequence list(from);
    V all;
    all.reserve(crow_usize(list.length));
    for (long long at = 0; at < list.length; ++at) all.push_back(Element::read(list.data + at * Element::size));
    return all;
  }
};

template <class A, class Element, crow_usize length>
struct crow_Array : crow_Copying<crow_Array<A, Element, length>> {
  using Type = A;
  static constexpr crow_usize size = length * Element::size;
  template <class> static constexpr bool takes = false;
  static A read(void* from) {
    A all;
    for (crow_usize at = 0; at < length; ++at) all[at] = Element::read(static_cast<char*>(from) + at * Element::size);
    return all;
  }
};

// The last form of a list: a vector of another element, or an array.
template <class V, template <class, class> class Vector, template <class, crow_usize> class Array>
struct crow_Elements {
  V all;
  const char* site;
  using Element = typename V::value_type;
  template <class T, class Allocator, class = crow_If<crow_fits<Element, T>>>
  operator Vector<T, Allocator>() const {
    Vector<T, Allocator> result;
    for (const Element& element : all) result.push_back(crow_exactly<T>(element, site));
    return result;
  }
  template <class T, crow_usize length, class = crow_If<crow_fits<Element, T>>>
  operator Array<T, length>() const {
    if (all.size() != length) crow_panic("the list has another length than the array that it is given for", site);
    Array<T, length> result;
    for (crow_usize at = 0; at < length; ++at) result[at] = crow_exactly<T>(all[at], site);
    return result;
  }
};

template <class O, class Inner, crow_usize offset, crow_usize bytes>
struct crow_Option : crow_Copying<crow_Option<O, Inner, offset, bytes>> {
  using Type = O;
  static constexpr crow_usize size = bytes;
  template <class From> static constexpr bool takes = crow_same<crow_Bare<From>, O>;
  static O read(void* from) {
    char* tag = static_cast<char*>(from);
    return *tag ? O(Inner::read(tag + offset)) : O();
  }
  template <class From> static void write(void* to, From&& option, const char* site) {
    if (!option) return;
    Inner::write(static_cast<char*>(to) + offset, *static_cast<From&&>(option), site);
    *static_cast<char*>(to) = 1;
  }
};

namespace crow_tuples {
// Makes `get<…>` a template, so that the standard one is found through its argument.
template <crow_usize> void get();

template <crow_usize index, crow_usize offset, class Codec>
struct Part {
  static decltype(auto) read(void* from) { return Codec::read(static_cast<char*>(from) + offset); }
  template <class From> static void write(void* to, From&& tuple, const char* site) {
    Codec::write(static_cast<char*>(to) + offset, get<index>(static_cast<From&&>(tuple)), site);
  }
};
}  // namespace crow_tuples
template <crow_usize index, crow_usize offset, class Codec> using crow_Part = crow_tuples::Part<index, offset, Codec>;

template <class T, crow_usize bytes, class... Parts>
struct crow_Tuple : crow_Copying<crow_Tuple<T, bytes, Parts...>> {
  using Type = T;
  static constexpr crow_usize size = bytes;
  template <class From> static constexpr bool takes = crow_converts<From, T>;
  static T read(void* from) { return T(Parts::read(from)...); }
  template <class From> static void write(void* to, From&& tuple, const char* site) {
    (Parts::write(to, static_cast<From&&>(tuple), site), ...);
  }
};

// Crow's value for an object. It is not `alive` if it is only a view, or has been moved from.
enum : unsigned char { crow_view = 1, crow_on_stack, crow_on_heap };

struct crow_Handle {
  void* address;
  unsigned char tenure;
  bool alive;
};

inline crow_Handle crow_get_handle(void* from) {
  crow_Handle handle;
  __builtin_memcpy(&handle, from, sizeof handle);
  return handle;
}

inline void crow_set_handle(void* to, const volatile void* address, unsigned char tenure) {
  *static_cast<void**>(to) = const_cast<void*>(address);
  static_cast<unsigned char*>(to)[sizeof address] = tenure;
  static_cast<bool*>(to)[sizeof address + 1] = tenure > crow_view;
}

// Room for one object: the `slot`, unless this compiler needs more than clang did, or else the heap.
template <class T, crow_usize size = 0, crow_usize align = 0>
struct crow_Room {
  static constexpr bool fits = sizeof(T) <= size && alignof(T) <= align;
  void* address;
  explicit crow_Room(void* slot = nullptr) : address(fits ? slot : crow_allocate_object(sizeof(T), alignof(T))) {}
  crow_Room(const crow_Room&) = delete;
  ~crow_Room() {
    if (!fits && address) crow_free_object(address, alignof(T));
  }
  void give_to(void* handle) {
    crow_set_handle(handle, address, fits ? crow_on_stack : crow_on_heap);
    address = nullptr;
  }
};

template <class T, class = void> constexpr bool crow_is_destructible = false;
template <class T>
constexpr bool crow_is_destructible<T, crow_If<crow_size_of<T> != 0, decltype(crow_some<T&>().~T())>> = true;
template <class T, class = void> constexpr bool crow_is_assignable = false;
template <class T> constexpr bool crow_is_assignable<T, decltype(void(crow_some<T&>() = crow_some<T>()))> = true;

template <class T>
struct crow_Object {
  using Type = T;
  static constexpr crow_usize size = 2 * sizeof(void*);
  template <class From> static constexpr bool takes = crow_converts<crow_Bare<From>*, const T*>;
  static const T& read(void* from) { return *static_cast<T*>(*static_cast<void**>(from)); }
  static T&& give(void* from) { return const_cast<T&&>(read(from)); }
  template <class From> static void write(void* to, From&& value, const char*) {
    crow_Room<T> room;
    ::new (crow_Spot{room.address}) T(static_cast<From&&>(value));
    room.give_to(to);
  }
  static void* lend(void* room, const T& object, const char*) {
    crow_set_handle(room, __builtin_addressof(object), crow_view);
    return room;
  }
  static void destroy([[maybe_unused]] void* address, [[maybe_unused]] unsigned char tenure, const char*) {
    if constexpr (crow_is_destructible<T>) {
      static_cast<T*>(address)->~T();
      if (tenure == crow_on_heap) crow_free_object(address, alignof(T));
    }
  }
  static void clone(void* to, void* from, const char* site) {
    const crow_Handle handle = crow_get_handle(from);
    if (handle.alive || handle.tenure == crow_view) write(to, read(from), site);
    else crow_set_handle(to, nullptr, 0);
  }
  // What a view shows stays where it is, so only C++ can move from it or into it.
  static void take(void* to, void* from, const char* site) {
    if (crow_get_handle(from).tenure != crow_view) return crow_set_handle(to, nullptr, 0), exchange(to, from, site);
    if constexpr (crow_converts<T, T>) write(to, give(from), site);
    else crow_panic("this C++ object cannot be moved", site);
  }
  static void exchange(void* place, void* other, const char* site) {
    const crow_Handle old = crow_get_handle(place), next = crow_get_handle(other);
    if (old.tenure != crow_view) {
      crow_set_handle(place, next.address, next.alive ? next.tenure : 0);
      crow_set_handle(other, old.address, old.alive ? old.tenure : 0);
    } else if constexpr (crow_is_assignable<T>) {
      *static_cast<T*>(old.address) = give(other);
    } else {
      crow_panic("this C++ object cannot be assigned", site);
    }
  }
};

// The `&T` parameters of what C++ calls.
template <class T>
struct crow_LentObject : crow_Object<T> {
  template <class From> static constexpr bool takes = crow_converts<From, T&>;
};

template <class T>
struct crow_Lent {
  static constexpr crow_usize size = 1;
  template <class From> static constexpr bool takes = crow_converts<From, T&>;
  static void* lend(void*, T& place, const char*) { return __builtin_addressof(place); }
};

// Crow's values that C++ keeps and calls. All that is done with one goes through a hook, which is a function in Crow.

using crow_Hook = void (*)(void* self, void* arguments, void* result);

inline void crow_run(void* hook, void* self, void* arguments, void* result) {
  reinterpret_cast<crow_Hook>(hook)(self, arguments, result);
}

template <crow_usize size>
struct crow_Bytes {
  alignas(8) unsigned char bytes[size];
};

// Takes the value from `from`, and leaves zeros, as a move in Crow does.
template <crow_usize size>
struct crow_Held {
  mutable crow_Bytes<size> value = {};
  void *copy, *drop;
  crow_Held(void* from, void* copy, void* drop) noexcept : copy(copy), drop(drop) {
    __builtin_memcpy(value.bytes, from, size);
    __builtin_memset(from, 0, size);
  }
  crow_Held(crow_Held&& other) noexcept : crow_Held(other.get(), other.copy, other.drop) {}
  crow_Held(const crow_Held& other) : copy(other.copy), drop(other.drop) { crow_run(copy, other.get(), nullptr, get()); }
  crow_Held& operator=(crow_Held other) {
    const crow_Bytes<size> old = value;
    value = other.value;
    other.value = old;
    return *this;
  }
  ~crow_Held() { crow_run(drop, get(), nullptr, nullptr); }
  void* get() const { return value.bytes; }
};

struct crow_Borrowed {
  void* place;
  void* get() const { return place; }
};

struct crow_Method {
  void *invoke, *drop_result;
};

template <class Result, class... Params>
struct crow_Signature {
  using Type = typename Result::Type;
  template <class... Given> static auto accepts(int) -> crow_If<(Params::template takes<Given> && ...), char>;
  template <class...> static long accepts(long);
  template <class... Given> static constexpr bool takes = crow_same<decltype(accepts<Given...>(0)), char>;

  template <class... Given>
  static Type call(void* self, crow_Method method, [[maybe_unused]] const char* site, Given&&... given) {
    struct Returned {
      void* drop;
      crow_Bytes<Result::size> value;
      ~Returned() {
        if (drop) crow_run(drop, value.bytes, nullptr, nullptr);
      }
    } returned{method.drop_result, {}};
    [&](crow_Bytes<Params::size>... rooms) {
      void* arguments[] = {Params::lend(rooms.bytes, static_cast<Given&&>(given), site)..., nullptr};
      crow_run(method.invoke, self, arguments, returned.value.bytes);
    }(crow_Bytes<Params::size>{}...);
    return Result::give(returned.value.bytes);
  }

  // Whether the result is more than a view of what is gone by then.
  template <class Wanted> static constexpr bool gives = !__is_class(Type) || !__is_class(Wanted) || __is_trivially_copyable(Type) || !__is_trivially_copyable(Wanted);

  // The same, with the result that a header asks for.
  template <class Wanted, class... Given>
  static Wanted call_for(void* self, crow_Method method, const char* site, Given&&... given) {
    if constexpr (crow_same<Wanted, void>) call(self, method, site, static_cast<Given&&>(given)...);
    else return crow_exactly<Wanted>(call(self, method, site, static_cast<Given&&>(given)...), site);
  }
};

template <class Signature>
struct crow_Callable {
  crow_Held<2 * sizeof(void*)> held;
  crow_Method method;
  const char* site;
  template <class... Given, class = crow_If<Signature::template takes<Given&&...>>>
  typename Signature::Type operator()(Given&&... given) const {
    return Signature::call(held.get(), method, site, static_cast<Given&&>(given)...);
  }
};

// A function that captures nothing. A bare pointer has no room for it, so each place that makes one has a `Tag`, and
// with that a variable, which only ever gets the one value.
template <class Signature, class Tag = void>
struct crow_Function {
  static inline const void* kept[4];

  crow_Function(void* function, crow_Method method, const char* site) {
    const void* all[] = {*static_cast<void**>(function), method.invoke, method.drop_result, site};
    for (int at = 0; at < 4; ++at) __atomic_store_n(kept + at, all[at], __ATOMIC_RELAXED);
  }
  static void* load(int at) { return const_cast<void*>(__atomic_load_n(kept + at, __ATOMIC_RELAXED)); }

  template <class R, class... Given>
  static R enter(Given... given) noexcept {
    void* function[] = {load(0), nullptr};
    return Signature::template call_for<R>(function, {load(1), load(2)}, static_cast<char*>(load(3)), static_cast<Given&&>(given)...);
  }
  template <class R, class... Given> using Pointer = R (*)(Given...);
  template <class R, class... Given,
            class = crow_If<Signature::template takes<Given&&...> && (crow_same<R, void> || crow_fits<typename Signature::Type, R>)>>
  operator Pointer<R, Given...>() const { return enter<R, Given...>; }
};

// A Crow value with methods, of which it is not yet known which class it is to stand for.
struct crow_Implementer {
  template <class Base, class = crow_If<__is_polymorphic(Base)>> operator Base&() const;
  template <class Owner, class = crow_If<!__is_polymorphic(Owner) && __is_polymorphic(typename Owner::element_type)>>
  operator Owner() const;
};

template <class Self, int count>
struct crow_Implementation {
  Self self;
  crow_Method methods[count + 1];
  const char* site;
};

// Keeps one that is passed by reference.
template <class Base>
struct crow_Boxed {
  Base* base;
  void (*destroy)(Base*);
  template <class Derived>
  explicit crow_Boxed(Derived* derived) : base(derived), destroy([](Base* base) { delete static_cast<Derived*>(base); }) {}
  crow_Boxed(const crow_Boxed&) = delete;
  ~crow_Boxed() { destroy(base); }
  operator Base&() const { return *base; }
};

}  // namespace @UNIT@_bridge
