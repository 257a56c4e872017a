
// The imported headers come last, so that their macros cannot reach the program's names.
#undef AT
#undef LEN
#undef TAKE
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wdelete-non-virtual-dtor"
#pragma GCC diagnostic ignored "-Wdeprecated-copy"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#pragma GCC diagnostic ignored "-Wformat-security"
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wignored-attributes"
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wregister"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wunused-local-typedefs"
#pragma GCC diagnostic ignored "-Wunused-result"
#pragma GCC diagnostic ignored "-Wunused-value"
#pragma GCC diagnostic ignored "-Wuseless-cast"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wbraced-scalar-init"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#endif
#include <exception>
#include <new>
@STANDARD@
@BRIDGE@
inline namespace @UNIT@_bridge {

inline void crow_panic(const char* message, const char* site) {
  ::@UNIT@::crow_panic_bytes(message, crow_isize(__builtin_strlen(message)), site);
}

inline void crow_out_of_range(crow_i64 value, bool is_signed, int bits, bool to_signed, const char* site) {
  ::@UNIT@::crow_fail_range(value, is_signed, bits, to_signed, site);
}

inline void crow_set_text(void* text, const char* bytes, crow_usize count, const char* site) {
  ::@UNIT@::crow_bytes_assign(static_cast<::@UNIT@::crow_list*>(text), bytes, crow_isize(count), site);
}

inline void* crow_allocate_object(crow_usize size, crow_usize align) {
  return align > __STDCPP_DEFAULT_NEW_ALIGNMENT__ ? ::operator new(size, std::align_val_t(align)) : ::operator new(size);
}

inline void crow_free_object(void* address, crow_usize align) {
  if (align > __STDCPP_DEFAULT_NEW_ALIGNMENT__) return ::operator delete(address, std::align_val_t(align));
  ::operator delete(address);
}

template <class Stream, class T, class Print>
auto crow_printed(const T& value, const char*, Print print, int) -> decltype(print(crow_some<Stream&>(), value), Stream().str()) {
  Stream stream;
  stream.imbue(stream.getloc().classic());
  print(stream, value);
  return stream.str();
}

template <class Stream, class T, class Print>
const char* crow_printed(const T&, const char* name, Print, long) {
  return name;
}

#ifdef __cpp_exceptions
// The text of the exception at hand. A panic goes on its way, as does what is no C++ exception, such as a cancellation.
inline const char* crow_what() {
  try {
    throw;
  } catch (const ::@UNIT@::crow_failure&) {
    throw;
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (...) {
    if (!std::current_exception()) throw;
    return "unknown";
  }
}

[[noreturn, gnu::cold, gnu::noinline]] inline void crow_fail_from_exception(const char* site) {
  char message[4096];
  __builtin_snprintf(message, sizeof message, "C++ exception: %s", crow_what());
  crow_panic(message, site);
}

[[gnu::cold, gnu::noinline]] inline void crow_keep_exception(void* text, const char* site) {
  const char* what = crow_what();
  crow_set_text(text, what, __builtin_strlen(what), site);
}

#define CROW_BEGIN try {
#define CROW_OR_PANIC } catch (...) { crow_fail_from_exception(crow_at); }
#define CROW_OR_ERROR(text, failed, ...) } catch (...) { crow_keep_exception(text, crow_at); *static_cast<bool*>(failed) = true; return __VA_ARGS__; }
#else
#define CROW_BEGIN {
#define CROW_OR_PANIC }
#define CROW_OR_ERROR(...) }
#endif
#define CROW_IMPLICIT(type, ...) [&]() -> crow_Id<CROW_UNWRAP type> { return __VA_ARGS__; }()
// Keeps the compiler from assuming that a place is left alone by code which sees it as another type.
#define CROW_FENCE struct crow_Fence { crow_Fence() { __asm__ volatile("" ::: "memory"); } ~crow_Fence() { __asm__ volatile("" ::: "memory"); } } crow_fence;

}  // namespace @UNIT@_bridge
@LENDING@
@INCLUDES@
namespace @UNIT@_uses {
@USES@
}  // namespace @UNIT@_uses
#pragma GCC diagnostic pop
