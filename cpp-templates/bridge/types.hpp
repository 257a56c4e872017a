// Questions about types.

template <class T> struct crow_Is { using Type = T; };
template <class T> using crow_Id = typename crow_Is<T>::Type;
template <bool, class T = void> struct crow_When {};
template <class T> struct crow_When<true, T> : crow_Is<T> {};
template <bool holds, class T = void> using crow_If = typename crow_When<holds, T>::Type;
template <bool, class A, class B> struct crow_Either : A {};
template <class A, class B> struct crow_Either<false, A, B> : B {};
template <class, class> constexpr bool crow_same = false;
template <class T> constexpr bool crow_same<T, T> = true;
template <class T> T&& crow_some() noexcept { __builtin_trap(); }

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

// Where `long` has 32 bits, Crow takes it for `int`.
template <class T, class Long = typename crow_Either<(T(-1) < 0), crow_Is<long>, crow_Is<unsigned long>>::Type>
using crow_LongFor = typename crow_Either<sizeof(T) == sizeof(Long), crow_Is<Long>, crow_Is<T>>::Type;

template <class From, class To>
constexpr bool crow_fits = crow_is_pointer<From> && crow_is_pointer<To>
                               ? crow_same<crow_Loose<From>, crow_Loose<To>> || crow_same<To, void*> || crow_converts<From, To>
                               : crow_converts<From, To> && !(crow_is_float<From> && !crow_is_float<To>);
