
// What takes arguments into a C++ header's functions and brings results back: unchanged, or not at all.
#undef AT
#undef LEN
#undef TAKE
#include <exception>
#include <type_traits>

// A call that is never made. It shows whether the function would take `crow_x` in that position.
#define CROW_PROBE(...) [](auto&& crow_x) -> decltype(__VA_ARGS__) { __builtin_unreachable(); }
#define CROW_NO_PROBE(...) 0

namespace @UNIT@_shims::crow_bridge {

template <class T>
T crow_some();

[[noreturn]] inline void crow_fail_with(const char* message, const char* site) {
  @UNIT@::crow_panic_bytes(message, @UNIT@::isize(__builtin_strlen(message)), site);
}

@NARROW@
inline void crow_out_of_range(__INT64_TYPE__ value, bool is_signed, int bits, bool to_signed, const char* site) {
  @UNIT@::crow_fail_range(value, is_signed, bits, to_signed, site);
}

// An exception becomes a panic. What is no C++ exception, such as a cancellation or Rust's panic, goes on its way.
template <class Call>
auto crow_guarded([[maybe_unused]] const char* site, Call call) {
#ifdef __cpp_exceptions
  try {
    return call();
  } catch (const std::exception& exception) {
    crow_fail_with(exception.what(), site);
  } catch (const char* message) {
    crow_fail_with(message ? message : "", site);
  } catch (...) {
    if (!std::current_exception()) throw;
    crow_fail_with("a C++ exception was thrown into Crow", site);
  }
#else
  return call();
#endif
}

template <class T>
constexpr bool crow_is_integer = std::is_integral_v<T> || std::is_enum_v<T>;

template <class T>
constexpr bool crow_is_byte = std::is_integral_v<T> && sizeof(T) == 1 && !std::is_same_v<T, bool>;

template <class To, class From>
To crow_exact(From value, [[maybe_unused]] const char* site) {
  if constexpr (std::is_enum_v<From>) {
    return crow_exact<To>(std::underlying_type_t<From>(value), site);
  } else if constexpr (std::is_enum_v<To>) {
    return To(crow_exact<std::underlying_type_t<To>>(value, site));
  } else if constexpr (std::is_floating_point_v<From>) {
    static_assert(std::is_floating_point_v<To> && sizeof(To) >= sizeof(From),
                  "a float would be cut between Crow and C++: declare the type that the header has");
    return To(value);
  } else if constexpr (crow_is_byte<From> && crow_is_byte<To> &&
                       (std::is_same_v<From, char> || std::is_same_v<To, char>)) {
    return To(value);
  } else if constexpr (std::is_same_v<To, bool>) {
    if (From(To(value)) != value) crow_fail_with("value out of range: a bool must be 0 or 1", site);
    return To(value);
  } else if constexpr (std::is_floating_point_v<To>) {
#ifdef __SIZEOF_INT128__
    __extension__ using Wide = __int128;
#else
    // On x86 it holds every 64-bit integer.
    using Wide = long double;
#endif
    if (Wide(To(value)) != Wide(value)) crow_fail_with("value out of range: the float cannot hold this integer", site);
    return To(value);
  } else {
    return crow_narrow<To>(+value, site);
  }
}

// Without `const` at any level, and with a reference as the pointer that it is.
template <class T>
struct crow_Unqualified {
  using Type = T;
};
template <class T>
using crow_Bare = typename crow_Unqualified<std::remove_cv_t<T>>::Type;
template <class T>
struct crow_Unqualified<T*> {
  using Type = crow_Bare<T>*;
};
template <class T>
struct crow_Unqualified<T&> : crow_Unqualified<T*> {};
template <class R, class... P>
struct crow_Unqualified<R(P...) noexcept> : crow_Unqualified<R(P...)> {};

// Whether what was stored as one bare type can be read as the other.
template <class A, class B>
struct crow_Alike {
  static constexpr bool test() {
    if constexpr (crow_is_integer<A> && crow_is_integer<B>) {
      return sizeof(A) == sizeof(B) && (std::is_enum_v<A> || std::is_enum_v<B> ||
                                        (crow_is_byte<A> && crow_is_byte<B>) ||
                                        (std::is_signed_v<A> == std::is_signed_v<B> &&
                                         std::is_same_v<A, bool> == std::is_same_v<B, bool>));
    } else {
      return std::is_same_v<A, B>;
    }
  }
};
template <class A, class B>
struct crow_Alike<A*, B*> {
  static constexpr bool test() { return std::is_void_v<A> || std::is_void_v<B> || crow_Alike<A, B>::test(); }
};
template <class R, class... P, class S, class... Q>
struct crow_Alike<R(P...), S(Q...)> {
  static constexpr bool test() {
    if constexpr (sizeof...(P) == sizeof...(Q)) {
      return (crow_Alike<crow_Bare<R>, crow_Bare<S>>::test() && ... && crow_Alike<crow_Bare<P>, crow_Bare<Q>>::test());
    } else {
      return false;
    }
  }
};

template <class To, class From>
constexpr bool crow_pointer_fits = std::is_pointer_v<To> && (std::is_convertible_v<crow_Bare<From>, crow_Bare<To>> ||
                                                             crow_Alike<crow_Bare<From>, crow_Bare<To>>::test());

// Between a class and its base this moves the pointer, and otherwise it keeps the address.
template <class To, class From>
To crow_pointer(From pointer) {
  static_assert(crow_pointer_fits<To, From>, "this is not a pointer to the same type in Crow and in C++");
  return (To)(crow_Bare<To>)(crow_Bare<From>)pointer;
}

template <class To, class From>
To crow_result(From&& result, [[maybe_unused]] const char* site) {
  using Value = std::decay_t<From>;
  if constexpr (std::is_class_v<Value>) {
    static_assert(std::is_constructible_v<To, From>, "the C++ function does not give what Crow declares");
    return To{static_cast<From&&>(result)};
  } else if constexpr (std::is_pointer_v<To>) {
    return crow_pointer<To, Value>(result);
  } else if constexpr (!crow_is_integer<Value> && !std::is_floating_point_v<Value>) {
    static_assert(sizeof(To) == 0, "the C++ function does not give a number");
  } else {
    return To(crow_exact<std::conditional_t<std::is_same_v<To, char>, unsigned char, To>, Value>(result, site));
  }
}

// Arguments that learn the type of their parameter by being converted to it.
template <class From, bool is_enum = false>
struct crow_Number {
  From value;
  const char* site;
  template <class To, std::enable_if_t<is_enum ? crow_is_integer<To> : std::is_arithmetic_v<To>, int> = 0>
  operator To() const {
    return crow_exact<To>(value, site);
  }
};

template <class From>
struct crow_Pointer {
  From value;
  template <class To, std::enable_if_t<crow_pointer_fits<To, From>, int> = 0>
  operator To() const {
    return crow_pointer<To>(value);
  }
};

template <class From>
struct crow_NoBool {
  From value;
  template <class To, std::enable_if_t<std::is_convertible_v<From, To> && !std::is_same_v<To, bool>, int> = 0>
  operator To() const {
    return value;
  }
};

template <class T>
struct crow_Only {
  template <class To, std::enable_if_t<std::is_same_v<To, T>, int> = 0>
  operator To() const;
};

struct crow_Nothing {};

// For a class that is made from a number, since C++ would not convert twice in a row.
template <class From>
struct crow_Built {
  crow_Number<From> number;
  template <class To, std::enable_if_t<std::is_class_v<To> && std::is_convertible_v<From, To>, int> = 0>
  operator To() const {
    return To(number);
  }
};

// For a macro. A cast or a test that it makes is meant, and wins as the better match. With no copy, this cannot reach
// `...` or a deduced parameter.
template <class From>
struct crow_InMacro {
  From value;
  const char* site;
  crow_InMacro(From number, const char* at) : value(number), site(at) {}
  crow_InMacro(const crow_InMacro&) = delete;
  const crow_InMacro& self() const { return *this; }
  template <class To, std::enable_if_t<std::is_arithmetic_v<To>, int> = 0>
  operator To() const volatile {
    return crow_exact<To, From>(value, site);
  }
  template <class To, class = void, std::enable_if_t<std::is_arithmetic_v<To>, int> = 0>
  explicit operator To() const {
    return static_cast<To>(value);
  }
};

template <class T>
struct crow_Plain {
  T value;
  T self() const { return value; }
};

template <class Class, unsigned long size>
struct crow_Struct {
  const void* bytes;
  template <class To, std::enable_if_t<std::is_class_v<To> && (std::is_void_v<Class> || std::is_same_v<To, Class>), int> = 0,
            std::enable_if_t<sizeof(To) == size && std::is_trivially_copyable_v<To>, int> = 0>
  operator To() const {
    alignas(To) unsigned char copy[size];
    __builtin_memcpy(copy, bytes, size);
    return *__builtin_launder(reinterpret_cast<To*>(copy));
  }
};

template <unsigned long size, class From>
void crow_store(void* room, const From& result) {
  static_assert(std::is_class_v<From> && std::is_trivially_copyable_v<From> && sizeof(From) == size,
                "the C++ function does not give a plain struct of the size that Crow declares");
  __builtin_memcpy(room, &result, size);
}

// Whether a macro hands the value straight to a parameter of another type.
template <class T, class Macro>
constexpr bool crow_macro_converts() {
  if constexpr (std::is_pointer_v<T> || !std::is_invocable_v<Macro, T>) {
    return false;
  } else if constexpr (!std::is_invocable_v<Macro, const crow_InMacro<T>&> || std::is_invocable_v<Macro, crow_Only<T>>) {
    return false;
  } else {
    return std::is_same_v<std::invoke_result_t<Macro, const crow_InMacro<T>&>, std::invoke_result_t<Macro, T>>;
  }
}

// In braces an argument neither narrows nor lets a template be deduced, so these questions instantiate nothing.
template <class T, class Braced>
constexpr bool crow_may_narrow() {
  if constexpr (std::is_invocable_v<Braced, std::conditional_t<std::is_same_v<T, char>, crow_Only<T>, T>>) {
    // Only a constructor that is a template takes both, and it may narrow inside.
    return std::is_invocable_v<Braced, long double> && std::is_invocable_v<Braced, unsigned long long> &&
           std::is_invocable_v<Braced, crow_Number<T>>;
  } else if constexpr (std::is_pointer_v<T>) {
    return std::is_invocable_v<Braced, crow_Only<bool>>;
  } else {
    return std::is_invocable_v<Braced, crow_Number<T>> || std::is_invocable_v<Braced, bool> ||
           std::is_invocable_v<Braced, float>;
  }
}

// A template takes a value as it is. Crow's `char` has no sign, and a pointer is no truth value.
template <class T, class Braced, class Plain, class Macro>
auto crow_argument(T value, [[maybe_unused]] const char* site, Braced, Plain, Macro) {
  using Value = std::conditional_t<std::is_same_v<T, char>, unsigned char, T>;
  using Number = crow_Number<Value>;
  if constexpr (crow_macro_converts<T, Macro>()) {
    return crow_InMacro<Value>(Value(value), site);
  } else if constexpr (!crow_may_narrow<T, Braced>()) {
    return crow_Plain<T>{value};
  } else if constexpr (std::is_invocable_v<Plain, crow_Nothing>) {
    return crow_Plain<T>{value};
  } else if constexpr (std::is_pointer_v<T>) {
    return crow_Plain<crow_NoBool<T>>{{value}};
  } else if constexpr (std::is_invocable_v<Plain, Number>) {
    return crow_Plain<Number>{{Value(value), site}};
  } else if constexpr (std::is_invocable_v<Braced, Number>) {
    return crow_Plain<crow_Built<Value>>{{{Value(value), site}}};
  } else {
    return crow_Plain<T>{value};
  }
}

// Crow does not say which C++ class one of its structs is. It is the one that all results can be converted to, and
// that can be converted to all parameters. These look at the results and then at the parameters, one by one.
template <class Given_ = void, bool is_mixed_ = false, class Taken_ = void>
struct crow_Class {
  using Given = Given_;
  using Taken = Taken_;
  static constexpr bool is_mixed = is_mixed_;
  using Type = std::conditional_t<(is_mixed || std::is_void_v<Given>) && !std::is_void_v<Taken>, Taken, Given>;
};

template <class T, int depth, class = void>
struct crow_Target {
  using Type = std::conditional_t<depth == 0, T, void>;
};
template <class T, int depth>
struct crow_Target<T*, depth, std::enable_if_t<depth != 0>> : crow_Target<T, depth - 1> {};

// Whether `From` is unknown, or is or derives from `To`.
template <class From, class To>
constexpr bool crow_may_be = std::is_void_v<From> || std::is_convertible_v<From*, To*>;

template <class Known, class Result, int depth, class Given = typename Known::Given,
          class T = typename crow_Target<crow_Bare<std::decay_t<Result>>, depth>::Type>
using crow_Giving = crow_Class<std::conditional_t<!std::is_void_v<T> && crow_may_be<Given, T>, T, Given>,
                               Known::is_mixed || !(crow_may_be<Given, T> || crow_may_be<T, Given>)>;

template <class Known, class Probe, int depth,
          class Parameter = typename std::conditional_t<std::is_invocable_v<Probe, int>, std::invoke_result<Probe, int>,
                                                        std::decay<void>>::type,
          class T = typename crow_Target<crow_Bare<Parameter>, depth>::Type>
using crow_Taking = crow_Class<typename Known::Given, Known::is_mixed,
                               std::conditional_t<!std::is_void_v<T> && crow_may_be<typename Known::Given, T> &&
                                                      crow_may_be<T, typename Known::Taken>,
                                                  T, typename Known::Taken>>;

template <int index, class R, class First, class... Rest>
auto crow_parameter(int, R (*)(First, Rest...)) {
  if constexpr (index == 0) {
    return std::conditional_t<std::is_pointer_v<First>, First, void*>();
  } else if constexpr (sizeof...(Rest) != 0) {
    return crow_parameter<index - 1>(0, static_cast<R (*)(Rest...)>(nullptr));
  }
}

}  // namespace @UNIT@_shims::crow_bridge

@INCLUDES@
namespace @UNIT@_shims {

using namespace crow_bridge;
@SHIMS@
}  // namespace @UNIT@_shims
