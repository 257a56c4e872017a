// What only the questions about headers are written with.
extern const char* const crow_at;
using crow_Tag = void;
template <class T> using crow_Number = crow_If<!__is_class(T) && !__is_union(T) && !crow_is_pointer<T>, T>;
template <class T> T crow_implicit(crow_Id<T>) { __builtin_trap(); }
inline namespace crow_program_bridge {
template <class Base, class Derived, class Self>
crow_StandIn<Base> crow_stand_in(Self&& self, const crow_Lender&, crow_u64) { return {new Derived(CROW_PASS(self))}; }
}
#define CROW_IMPLICIT(type, ...) crow_implicit<CROW_UNWRAP type>(__VA_ARGS__)

// The first list of types with which `Probe::use` resolves, or else `Fallback`.
template <int number, class Types> struct crow_Choice {
  static constexpr int index = number;
  using Chosen = Types;
};
template <class Probe, class Types, class = void> constexpr bool crow_resolves = false;
template <class Probe, class... T>
constexpr bool crow_resolves<Probe, crow_Types<T...>, decltype(Probe::crow_use(crow_some<T>()...))> = true;

template <class Probe, class Fallback, int number, class... Rest> struct crow_Search : crow_Choice<0, Fallback> {};
template <class Probe, class Fallback, int number, class Types, class... Rest>
struct crow_Search<Probe, Fallback, number, Types, Rest...>
    : crow_Either<crow_resolves<Probe, Types>, crow_Choice<number, Types>, crow_Search<Probe, Fallback, number + 1, Rest...>> {};
template <class Probe, class First, class... Rest> using crow_First = crow_Search<Probe, First, 0, First, Rest...>;

template <class T, bool = crow_size_of<T> != 0> constexpr crow_usize crow_align_of = 1;
template <class T> constexpr crow_usize crow_align_of<T, true> = alignof(T);
template <class T, bool = crow_size_of<T> != 0> constexpr bool crow_is_trivial = false;
template <class T>
constexpr bool crow_is_trivial<T, true> = __is_trivially_copyable(T) && __is_trivially_constructible(T, const T&);
