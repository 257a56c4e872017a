// Crow's values that C++ keeps and calls. All that is done with one goes through a hook, which is a function in Crow.

using crow_Hook = void (*)(void* self, void* arguments, void* result);

inline void crow_run(void* hook, void* self, void* arguments, void* result) {
  reinterpret_cast<crow_Hook>(hook)(self, arguments, result);
}

template <crow_usize size>
struct crow_Bytes {
  alignas(8) unsigned char bytes[size];
};

// For an argument, which Crow takes only once all have been made.
template <class Codec>
struct crow_Slot {
  crow_Bytes<Codec::size> room = {};
  crow_Unfinished<Codec> unfinished{room.bytes};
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
  // Not an overload with both packs in its signature, on which clang 16 can crash.
  template <class... Given>
  static constexpr bool accepts(crow_Types<Given...>) {
    if constexpr (sizeof...(Given) == sizeof...(Params)) return (Params::template takes<Given> && ...);
    else return false;
  }
  template <class... Given> static constexpr bool takes = accepts(crow_Types<Given...>());

  template <class... Given>
  static Type call(void* self, crow_Method method, [[maybe_unused]] const char* site, Given&&... given) {
    struct Returned {
      void* drop;
      crow_Bytes<Result::size> value;
      ~Returned() {
        if (drop) crow_run(drop, value.bytes, nullptr, nullptr);
      }
    } returned{method.drop_result, {}};
    [&](crow_Slot<Params>&&... slots) {
      void* arguments[] = {Params::lend(slots.room.bytes, static_cast<Given&&>(given), site)..., nullptr};
      ((slots.unfinished.value = nullptr), ...);
      crow_run(method.invoke, self, arguments, returned.value.bytes);
    }(crow_Slot<Params>()...);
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

// One that returns a `str`, where C++ takes a view of the result.
template <class Callable, class Set>
struct crow_ViewGiver {
  Callable callable;
  mutable crow_Texts<Set> texts = {};
  using Text = const typename Set::value_type&;
  template <class... Given>
  auto operator()(Given&&... given) const -> decltype(void(callable(static_cast<Given&&>(given)...)), crow_some<Text>()) {
    return texts.template keep<Text>(callable(static_cast<Given&&>(given)...), callable.site);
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

template <class Function, class Tag> using crow_FunctionPointer = Function*;

// A Crow value with methods, of which it is not yet known which class it is to stand for.
struct crow_Implementer {
  template <class Base, class = crow_If<__is_polymorphic(Base)>> operator Base&() const;
  template <class Owner, class = crow_If<!__is_polymorphic(Owner) && __is_polymorphic(typename Owner::element_type)>>
  operator Owner() const;
};
struct crow_ImplementerAddress {
  template <class Base, class = crow_If<__is_polymorphic(Base)>> operator Base*() const;
};

template <class Self, int count>
struct crow_Implementation {
  Self self;
  crow_Method methods[count + 1];
  const char* site;
};

// One that is lent, and which `lending.hpp` keeps.
template <class Base>
struct crow_StandIn {
  Base* base;
  operator Base&() const { return *base; }
};
struct crow_Lender;
template <class Base, class Derived, class Self>
crow_StandIn<Base> crow_stand_in(Self&& self, const crow_Lender& lender, crow_u64 kind);

// Keeps a copy that is passed by reference.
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
