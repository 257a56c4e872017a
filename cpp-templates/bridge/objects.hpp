// Crow's value for an object. It is not `alive` if it is only a view, or has been moved from.
enum : unsigned char { crow_view = 1, crow_on_stack, crow_on_heap, crow_from_host };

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

template <class T, class = void> constexpr bool crow_may_throw_at_end = false;
template <class T> constexpr bool crow_may_throw_at_end<T, crow_If<!noexcept(crow_some<T&>().~T())>> = true;

// Room for one object: the `slot`, unless this compiler needs more than clang did, or else the heap. A destructor has no
// caller to blame, so an object whose destructor may throw is followed by the site that made it.
template <class T, crow_usize size = 0, crow_usize align = 0>
struct crow_Room {
  static constexpr crow_usize needed = sizeof(T) + (crow_may_throw_at_end<T> ? sizeof(const char*) : 0);
  static constexpr bool fits = needed <= size && alignof(T) <= align;
  void* address;
  explicit crow_Room([[maybe_unused]] const char* site, void* slot = nullptr)
      : address(fits ? slot : crow_allocate_object(needed, alignof(T))) {
    if constexpr (crow_may_throw_at_end<T>) __builtin_memcpy(static_cast<char*>(address) + sizeof(T), &site, sizeof site);
  }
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
  template <class From> static void write(void* to, From&& value, const char* site) {
    crow_Room<T> room(site);
    ::new (crow_Spot{room.address}) T(static_cast<From&&>(value));
    room.give_to(to);
  }
  static void* lend(void* room, const T& object, const char*) {
    crow_set_handle(room, __builtin_addressof(object), crow_view);
    return room;
  }
  static void destroy([[maybe_unused]] void* address, [[maybe_unused]] unsigned char tenure, [[maybe_unused]] const char*& site) {
    if constexpr (crow_is_destructible<T>) {
      if constexpr (crow_may_throw_at_end<T>) {
        if (tenure != crow_from_host) __builtin_memcpy(&site, static_cast<char*>(address) + sizeof(T), sizeof site);
      }
      struct Free {
        void* block;
        ~Free() {
          if (block) crow_free_object(block, alignof(T));
        }
      } afterwards{tenure >= crow_on_heap ? address : nullptr};
      static_cast<T*>(address)->~T();
    }
  }
  static void clear(void* place) {
    const crow_Handle handle = crow_get_handle(place);
    const char* site = nullptr;
    crow_set_handle(place, nullptr, 0);
    if (handle.alive) destroy(handle.address, handle.tenure, site);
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
  static void clear(void*) {}
};
