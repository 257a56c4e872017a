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
inline void crow_set_text(void* text, const char* bytes, crow_usize count, const char* site);
inline void* crow_allocate_object(crow_usize size, crow_usize align);
inline void crow_free_object(void* address, crow_usize align);

@PARTS@
}  // namespace @UNIT@_bridge
