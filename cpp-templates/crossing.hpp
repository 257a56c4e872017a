// How a header's functions hand values to Crow, and take them back.
namespace detail {

template <class Error>
[[noreturn]] void raise(const Error& error) {
#ifdef __cpp_exceptions
  throw error;
#else
  std::fprintf(stderr, "panic: %s\n", error.what());
  std::abort();
#endif
}

template <std::size_t Size>
alignas(8) inline constexpr char zeros[Size] = {};

// What a callback has thrown, on its way through Crow. Each language has more after these.
struct Thrown {
  std::uint64_t language;
  void (*release)(Thrown*);
};

struct ThrownInCpp : Thrown {
  static constexpr std::uint64_t cpp = 1;
  std::exception_ptr exception;
  std::string message;
};

struct Failure {
  const char* message;
  std::size_t count;
  const char* position;
  Thrown* thrown;
};

[[noreturn]] inline void panic_in_destructor(const char* failure);

// A value that is on the heap already.
struct Adopted {
  void* value;
};

// The handle of a callback, which is recalled when the call ends.
using Wrapped = std::unique_ptr<void, void (*)(void*)>;

// A value that lives in Crow's memory. A copy shares its storage, and so takes constant time.
template <void* (*Keep)(const void*), bool (*Release)(void*, char*)>
class Handle {
 public:
  explicit Handle(const void* value) : value_(Keep(value)) {
    if (!value_) detail::raise(std::bad_alloc());
  }
  explicit Handle(Adopted adopted) : value_(adopted.value) {}
  Handle(const Handle& other) : Handle(other.get()) {}
  Handle(Handle&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Handle() {
    alignas(8) char failure[sizeof(Failure)];
    if (value_ && !Release(value_, failure)) panic_in_destructor(failure);
  }
  void* get() const {
    if (!value_) detail::raise(std::logic_error("a Crow handle was used after it had been moved from, or while a call changes it"));
    return value_;
  }
  explicit operator bool() const { return value_; }

 private:
  void* value_;
};

// Here `Keep` moves the value that it is given.
template <void* (*Keep)(const void*), bool (*Release)(void*, char*)>
struct Resource : private Handle<Keep, Release> {
  using Handle<Keep, Release>::Handle;
  using Handle<Keep, Release>::get;
  using Handle<Keep, Release>::operator bool;
  Resource(Resource&&) = default;
  Resource& operator=(Resource&& other) noexcept {
    Handle<Keep, Release>::operator=(std::move(other));
    return *this;
  }
};

template <class T>
void store(char* at, const T& value) {
  std::memcpy(at, std::addressof(value), sizeof value);
}

template <class T>
T load(const char* at) {
  alignas(T) unsigned char bytes[sizeof(T)];
  return *static_cast<T*>(std::memcpy(bytes, at, sizeof bytes));
}

template <class T>
using Same = T;

// How Crow holds an object of an imported class.
struct Object {
  const void* address;
  enum : unsigned char { view = 1, from_host = 4 } tenure;
  bool is_owned;
};

template <class T>
T moved(T& object) {
  if constexpr (std::is_move_constructible_v<T>) return std::move(object);
  else detail::raise(Panic("this C++ object cannot be moved", ""));
}

template <class T>
struct GetObject {
  auto operator()(const char* at) const { return detail::moved(*load<T*>(at)); }
};

struct List {
  const char* first;
  std::size_t count;
  const char* owner;
};

inline void lend(char* at, const void* first, std::size_t count) {
  store(at, List{static_cast<const char*>(first), count, nullptr});
}

inline std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// Memory and resources that are lent to Crow for one call.
class Arena {
 public:
  // Whether Crow is to take the resources that are put from now on.
  bool is_taking = false;

  // What Crow has left of each such resource goes back to its handle.
  ~Arena() {
    for (const Given& given : resources_) {
      if (given.copy) std::memcpy(given.value, given.copy, given.size);
    }
    for (const auto& [at, destroy] : objects_) {
      if (load<Object>(at).is_owned) destroy(load<void*>(at));
    }
  }

  void resource(char* at, void* value, std::size_t size) {
    std::memcpy(at, value, size);
    resources_.push_back({value, is_taking, is_taking ? at : nullptr, size});
  }

  template <class T>
  void object(char* at, const T& value) {
    store(at, Object{std::addressof(value), Object::view, false});
    if constexpr (!std::is_abstract_v<T> && std::is_destructible_v<T>) {
      if (!is_taking) return;
      objects_.emplace_back(at, [](void* object) {
        std::destroy_at(static_cast<T*>(object));
        std::allocator<T>().deallocate(static_cast<T*>(object), 1);
      });
      store(at, Object{::new T(detail::moved(const_cast<T&>(value))), Object::from_host, true});
    }
  }

  template <class T>
  char* view(T& object) {
    char* at = room(sizeof(Object));
    store(at, Object{std::addressof(object), Object::view, false});
    return at;
  }

  void note(void* resource, bool is_exclusive) { resources_.push_back({resource, is_exclusive, nullptr, 0}); }

  void demand_resources_apart() {
    const auto precedes = [](const Given& a, const Given& b) { return address(a.value) < address(b.value); };
    const auto clash = [](const Given& a, const Given& b) {
      return a.value == b.value && (a.is_exclusive || b.is_exclusive);
    };
    std::sort(resources_.begin(), resources_.end(), precedes);
    if (std::adjacent_find(resources_.begin(), resources_.end(), clash) != resources_.end()) {
      detail::raise(Panic("a resource that is changed or taken is given twice", ""));
    }
  }

  char* list(char* at, std::size_t count, std::size_t size) {
    char* first = room(count * size);
    lend(at, first, count);
    return first;
  }

  // It has so many shares that Crow never changes or frees it.
  char* boxed(char* at, std::size_t size) {
    char* block = room(8 + size);
    store(block, std::uint64_t(1) << 62);
    store(at, block);
    return block + 8;
  }

  void callback(char* at, Wrapped handle, std::size_t size) {
    std::memcpy(at, callbacks_.emplace_back(std::move(handle)).get(), size);
  }

  char* room(std::size_t size) { return blocks_.emplace_back(std::make_unique<char[]>(size)).get(); }

 private:
  struct Given {
    void* value;
    bool is_exclusive;
    const char* copy;
    std::size_t size;
  };

  std::vector<std::unique_ptr<char[]>> blocks_;
  std::vector<Given> resources_;
  std::vector<Wrapped> callbacks_;
  std::vector<std::pair<const char*, void (*)(void*)>> objects_;
};

// Has Crow drop what it left in a frame, even if reading that throws.
struct Outputs {
  char* frame;
  void (*release)(char*);
  ~Outputs() { release(frame); }
};

inline std::string get_text(const char* at) {
  const List text = load<List>(at);
  return std::string(text.first, text.first + text.count);
}

template <class Vector, class Get>
Vector get_list(const char* at, std::size_t size, Get get) {
  const List list = load<List>(at);
  Vector elements;
  elements.reserve(list.count);
  using Element = typename Vector::value_type;
  for (std::size_t i = 0; i != list.count; ++i) {
    if constexpr (sizeof(Element) <= 1024) {
      elements.push_back(get(list.first + i * size));
    } else {
      elements.push_back(std::move(*std::unique_ptr<Element>(new auto(get(list.first + i * size)))));
    }
  }
  return elements;
}

template <class Array, class Get, std::size_t... Index>
Array get_each(const char* at, std::size_t size, Get get, std::index_sequence<Index...>) {
  return {{get(at + Index * size)...}};
}

template <class Array, class Get>
Array get_array(const char* at, std::size_t size, Get get) {
  if constexpr (std::is_default_constructible_v<Array>) {
    Array elements{};
    for (std::size_t i = 0; i != elements.size(); ++i) elements[i] = get(at + i * size);
    return elements;
  } else {
    return get_each<Array>(at, size, get, std::make_index_sequence<std::tuple_size_v<Array>>());
  }
}

template <class Enum>
[[noreturn]] void no_variant(Enum value, const char* name) {
  const auto number = static_cast<std::underlying_type_t<Enum>>(value);
  detail::raise(Panic("value out of range: " + std::to_string(number) + " is no variant of " + name, ""));
}

// Whether any of the `size` bytes at `part` belong to `whole`.
template <class T>
bool contains(const T& whole, const void* part, std::size_t size) {
  const auto first = detail::address(&whole), at = detail::address(part);
  return at < first + sizeof whole && first < at + size;
}

inline bool contains(const std::string& whole, const void* part, std::size_t) {
  return part == &whole || detail::address(part) - detail::address(whole.data()) < whole.size();
}

template <class T, class = std::enable_if_t<!std::is_same_v<T, bool>>>
bool contains(const std::vector<T>& whole, const void* part, std::size_t) {
  const std::size_t offset = detail::address(part) - detail::address(whole.data());
  return part == &whole || offset < whole.size() * sizeof(T);
}

template <class T>
bool contains(const MutableSpan<T>& whole, const void* part, std::size_t size) {
  const auto first = detail::address(whole.begin()), at = detail::address(part);
  return part == whole.container() || (whole.size() != 0 && at < detail::address(whole.end()) && first < at + size);
}

template <class Whole, class Part>
bool overlaps(const Whole& whole, const Part& part) {
  return detail::contains(whole, &part, sizeof part);
}

template <class Whole, class T>
bool overlaps(const Whole& whole, const MutableSpan<T>& part) {
  return (part.container() && detail::contains(whole, part.container(), 1)) ||
         (part.size() != 0 && detail::contains(whole, part.data(), part.size() * sizeof(T)));
}

// As in Crow, one place cannot be lent for change twice.
template <class First, class... Rest>
void demand_apart(const First& first, const Rest&... rest) {
  if (((detail::overlaps(first, rest) || detail::overlaps(rest, first)) || ...)) {
    detail::raise(Panic("two arguments that are lent for change overlap", ""));
  }
  if constexpr (sizeof...(Rest) > 1) detail::demand_apart(rest...);
}

#ifdef __cpp_lib_three_way_comparison
// As Crow compares the parts of a value: those that are `==` are skipped, and the first others decide.
template <class T>
std::partial_ordering order(const T& a, const T& b) {
  using Order = std::partial_ordering;
  return a == b ? Order::equivalent : a < b ? Order::less : b < a ? Order::greater : Order::unordered;
}
#endif

[[noreturn]] inline void damaged() {
  detail::raise(Panic("a value from Crow was left half changed by an earlier panic", ""));
}

inline const char* unbox(const char* at) {
  const char* block = load<const char*>(at);
  if (!block) damaged();
  return block + 8;
}

[[noreturn]] inline void fail(const char* frame, void (*release)(void*)) {
  const Failure failure = load<Failure>(frame);
  const std::unique_ptr<void, void (*)(void*)> message(const_cast<char*>(failure.message), release);
  if (failure.thrown) {
    const std::unique_ptr<Thrown, void (*)(Thrown*)> thrown(failure.thrown, failure.thrown->release);
    if (thrown->language == ThrownInCpp::cpp) std::rethrow_exception(static_cast<ThrownInCpp&>(*thrown).exception);
  }
  detail::raise(Panic(message ? get_text(frame) : "out of memory", failure.position ? failure.position : ""));
}

// The handler of `std::terminate` finds the panic as the current exception.
[[noreturn]] inline void panic_in_destructor(const char* failure) {
#ifdef __cpp_exceptions
  try {
    fail(failure, [](void*) {});
  } catch (...) {
    std::terminate();
  }
#else
  fail(failure, [](void*) {});
#endif
}

}  // namespace detail
