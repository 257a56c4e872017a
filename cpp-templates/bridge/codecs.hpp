// Codecs. One makes the C++ `Type` from the bytes of a Crow value (`read`, or `give` if those are then dropped), and
// the reverse, into zeroed bytes (`write`, or `lend` for the argument of a call). `clear` drops what has been written, or
// zeros, when an exception keeps Crow from getting it.

struct crow_Nothing {
  using Type = void;
  static constexpr crow_usize size = 1;
  static void give(void*) {}
};

template <class Codec>
struct crow_Copying {
  static decltype(auto) give(void* from) { return Codec::read(from); }
  static void clear(void*) {}
  template <class From> static void* lend(void* room, From&& value, const char* site) {
    Codec::write(room, static_cast<From&&>(value), site);
    return room;
  }
};

template <class Codec>
struct crow_Unfinished {
  void* value;
  ~crow_Unfinished() {
    if (value) Codec::clear(value);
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
  crow_isize length;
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
  static void clear(void* text) { crow_set_text(text, "", 0, nullptr); }
};

// The `std::string` that stands for the `str` at a place. `seen` is what both last held, which tells who has changed it.
template <class S>
struct crow_TextCopy {
  void* place = nullptr;
  // The `bytes` are where the `str` last had them.
  const char *site = nullptr, *bytes = nullptr;
  S text, seen;
  int statements = 0;
  void read() {
    const crow_Sequence own(place);
    text = seen.assign(own.data ? own.data : "", crow_usize(own.length));
    bytes = own.data;
  }
  void write() { crow_set_text(place, text.data(), text.size(), site), seen = text, bytes = crow_Sequence(place).data; }
};

// `&text` for one statement. It is written back however the call ends, and again when the statement does.
template <class S>
struct crow_LentText {
  crow_TextCopy<S> own, &copy;
  crow_LentText(void* place, const char* site, crow_TextCopy<S>* kept = nullptr) : copy(kept ? *kept : own) {
    copy.place = place, copy.site = site, ++copy.statements;
    copy.read();
  }
  crow_LentText(const crow_LentText&) = delete;
  ~crow_LentText() { write_back(), --copy.statements; }
  void write_back() {
    if (copy.text != copy.seen) copy.write();
  }

  struct Call {
    crow_LentText& lent;
    operator S&() { return lent.copy.text; }
    operator S*() { return &lent.copy.text; }
    ~Call() { lent.write_back(); }
  };
};

// The strings of which a function value or an object's overrides have returned views.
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
    for (crow_isize at = 0; at < list.length; ++at) all.push_back(Element::read(list.data + at * Element::size));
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

[[noreturn]] inline void crow_other_length(const char* site) {
  crow_panic("the list has another length than the array that it is given for", site);
}

// The elements of a list, for a `std::span`.
template <class Element>
struct crow_Spanned {
  Element* data;
  crow_usize length;
  const char* site;
  template <class Span, class T = typename Span::element_type,
            class = crow_If<Span::extent != 0 && crow_same<crow_Loose<T>, crow_Loose<Element>>>>
  operator Span() const {
    if (Span::extent != crow_usize(-1) && Span::extent != length) crow_other_length(site);
    return Span((T*)data, length);
  }
  static crow_Spanned of(void* from, const char* site) {
    const crow_Sequence list(from);
    return {static_cast<Element*>(static_cast<void*>(list.data)), crow_usize(list.length), site};
  }
};

// The last form of a list: a vector of another element, an array or a span.
template <class V, template <class, class> class Vector, template <class, crow_usize> class Array>
struct crow_Elements {
  V all;
  const char* site;
  using Element = typename V::value_type;
  // What a span shows.
  struct Shown {
    void* data = nullptr;
    void (*destroy)(void*) = nullptr;
    Shown() = default;
    Shown(Shown&& other) : data(other.data), destroy(other.destroy) { other.data = nullptr; }
    ~Shown() {
      if (data) destroy(data);
    }
  };
  mutable Shown shown = {};
  template <class Span, class T = crow_Bare<typename Span::element_type>, class = crow_If<Span::extent != 0 && crow_fits<Element, T>>>
  operator Span() const {
    if constexpr (crow_same<T, Element> && !crow_same<T, bool>) {
      return crow_Spanned<T>{const_cast<T*>(all.data()), all.size(), site};
    } else {
      T* data = new T[all.size()];
      shown.data = data, shown.destroy = [](void* own) { delete[] static_cast<T*>(own); };
      for (crow_usize at = 0; at < all.size(); ++at) data[at] = crow_exactly<T>(Element(all[at]), site);
      return crow_Spanned<T>{data, all.size(), site};
    }
  }
  template <class T, class Allocator, class = crow_If<crow_fits<Element, T>>>
  operator Vector<T, Allocator>() const {
    Vector<T, Allocator> result;
    for (const Element& element : all) result.push_back(crow_exactly<T>(element, site));
    return result;
  }
  template <class T, crow_usize length, class = crow_If<crow_fits<Element, T>>>
  operator Array<T, length>() const {
    if (all.size() != length) crow_other_length(site);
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
    // A `None` has only its tag set.
    __builtin_memset(static_cast<char*>(to) + offset, 0, bytes - offset);
    Inner::write(static_cast<char*>(to) + offset, *static_cast<From&&>(option), site);
    *static_cast<char*>(to) = 1;
  }
  static void clear(void* option) {
    if (char* tag = static_cast<char*>(option); *tag) Inner::clear(tag + offset);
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
  static void clear(void* tuple) { Codec::clear(static_cast<char*>(tuple) + offset); }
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
    crow_Unfinished<crow_Tuple> unfinished{to};
    (Parts::write(to, static_cast<From&&>(tuple), site), ...);
    unfinished.value = nullptr;
  }
  static void clear(void* tuple) { (Parts::clear(tuple), ...); }
};
