@BANNER@#pragma once

// Without optimisation, each unit would compile every inline function that it calls. The runtime's does so for all.
#ifdef CROW_DEFINES_RUNTIME
#define CROW_COMMON CROW_FAST __attribute__((used))
#define CROW_INSTANCE template
#elif !defined(__OPTIMIZE__)
#define CROW_COMMON CROW_NOTHROW __attribute__((gnu_inline)) inline
#define CROW_INSTANCE extern template
#endif

@PROLOGUE@
#ifdef CROW_INSTANCE
namespace @UNIT@::crow {

#define CROW_ARITHMETIC(T)                    \
  CROW_INSTANCE T add(T, T, crow_site);       \
  CROW_INSTANCE T sub(T, T, crow_site);       \
  CROW_INSTANCE T mul(T, T, crow_site);       \
  CROW_INSTANCE T mul_small(T, T, crow_site); \
  CROW_INSTANCE T div(T, T, crow_site);       \
  CROW_INSTANCE T rem(T, T, crow_site);
CROW_ARITHMETIC(int)
#if __SIZEOF_POINTER__ == 8  // Otherwise it may be `int` again.
CROW_ARITHMETIC(isize)
#endif
CROW_ARITHMETIC(u32)
CROW_ARITHMETIC(u64)
CROW_INSTANCE isize wrapping_add(isize, isize);
CROW_INSTANCE isize wrapping_sub(isize, isize);
CROW_INSTANCE isize wrapping_mul(isize, isize);
CROW_INSTANCE isize wrapping_negate(isize);
CROW_INSTANCE int narrow(isize, crow_site);
CROW_INSTANCE struct List<u8>;
CROW_INSTANCE struct List<int>;
CROW_INSTANCE struct List<u32>;
CROW_INSTANCE struct List<Str>;
CROW_INSTANCE Str concat(Str, const Str&, crow_site);
CROW_INSTANCE void copy_each<Str>(void*, const void*, isize) noexcept;
CROW_INSTANCE void drop_each<Str>(void*, isize) noexcept;

}  // namespace @UNIT@::crow
#endif
