// What every generated header with a function value or a proto shares.
#ifndef CROW_INTERFACE_CALLBACKS
#define CROW_INTERFACE_CALLBACKS

namespace crow {

template <class Signature>
class FunctionRef;

template <class Signature>
class Function;

namespace detail {

template <class Own, class Callable, class Result, class... Params>
using IfCallable = std::enable_if_t<std::conjunction_v<std::negation<std::is_same<std::decay_t<Callable>, Own>>,
                                                       std::is_invocable_r<Result, Callable&, Params...>>>;

}  // namespace detail

/// Any callable, lent for one call.
template <class Result, class... Params>
class FunctionRef<Result(Params...)> {
 public:
  template <class Callable, class = detail::IfCallable<FunctionRef, Callable, Result, Params...>>
  FunctionRef(Callable&& callable)
      : object_((void*)std::addressof(callable)), call_([](void* object, Params... params) -> Result {
          auto& target = *(std::remove_reference_t<Callable>*)object;
          return static_cast<Result>(std::apply(target, std::forward_as_tuple(std::forward<Params>(params)...)));
        }) {}
  Result operator()(Params... params) const { return call_(object_, std::forward<Params>(params)...); }

 private:
  void* object_;
  Result (*call_)(void*, Params...);
};

/// Any callable, owned. Copies share it, and Crow may call it from any thread that calls Crow.
template <class Result, class... Params>
class Function<Result(Params...)> {
 public:
  template <class Callable, class = detail::IfCallable<Function, std::decay_t<Callable>, Result, Params...>>
  Function(Callable&& callable)
      : owner_(std::make_shared<std::decay_t<Callable>>(std::forward<Callable>(callable))),
        call_(*static_cast<std::decay_t<Callable>*>(owner_.get())) {}
  Function(const Function&) = default;
  Function& operator=(const Function&) = default;
  Result operator()(Params... params) const { return call_(std::forward<Params>(params)...); }

 private:
  std::shared_ptr<void> owner_;
  FunctionRef<Result(Params...)> call_;
};

namespace detail {

using Serve = bool (*)(void* object, std::uint32_t method, char* const* slots, Failure* failure);
using Wrap = void* (*)(void* object, Serve serve, void (*release)(void*));

inline bool catch_current(const char* message, Failure* failure) {
  const auto release = [](Thrown* thrown) { delete static_cast<ThrownInCpp*>(thrown); };
  const auto thrown = new ThrownInCpp{{ThrownInCpp::cpp, release}, std::current_exception(), message};
  *failure = {thrown->message.data(), thrown->message.size(), nullptr, thrown};
  return false;
}

// What is no C++ exception, such as a cancellation, goes on unwinding.
template <class Server>
bool enter(void* object, std::uint32_t method, char* const* slots, [[maybe_unused]] Failure* failure) {
#ifdef __cpp_exceptions
  try {
#endif
    (*static_cast<Server*>(object))(method, slots);
    return true;
#ifdef __cpp_exceptions
  } catch (const std::exception& exception) {
    return catch_current(exception.what(), failure);
  } catch (...) {
    if (!std::current_exception()) throw;
    return catch_current("a callback threw a C++ exception", failure);
  }
#endif
}

inline void* made(void* handle) {
  if (!handle) detail::raise(std::bad_alloc());
  return handle;
}

template <class Server>
void* keep(Wrap wrap, Server server) {
  const auto release = [](void* object) { delete static_cast<Server*>(object); };
  return made(wrap(new Server(std::move(server)), enter<Server>, release));
}

// Lends a callback until the end of the block, unless it has a handle of its `own`.
template <class Server>
class Loan {
 public:
  Loan(char* at, Wrap wrap, void (*recall)(void*), void* own, Server server)
      : server_(server), handle_(own ? nullptr : made(wrap(&server_, enter<Server>, nullptr)), recall) {
    store(at, own ? own : handle_.get());
  }

 private:
  Server server_;
  Wrapped handle_;
};

template <void* (*Keep)(const void*), bool (*Release)(void*, char*)>
struct FunctionValue {
  Handle<Keep, Release> crow_handle;
};

template <class Result, class Value, class... Params>
Function<Result(Params...)> get_function(const char* at, Result (*call)(const Value&, Params...)) {
  return [call, value = Value{decltype(Value::crow_handle)(at)}](Params... params) {
    return call(value, std::forward<Params>(params)...);
  };
}

template <class View>
View view(const char* at) {
  const List list = load<List>(at);
  return View(reinterpret_cast<decltype(std::declval<View>().data())>(list.first), list.count);
}

// A resource that stays where Crow has it.
template <class T>
union Borrowed {
  T value;
  explicit Borrowed(char* at) : value{decltype(T::crow_handle)(Adopted{at})} {}
  ~Borrowed() {}
};

// A handle that has Crow's value until the end of the block.
template <class T>
struct Swapped {
  char* const at;
  const std::size_t size;
  T value;
  Swapped(char* place, std::size_t its_size, T (*get)(const char*))
      : at(place), size(its_size), value(get(std::make_unique<char[]>(size).get())) {
    swap();
  }
  ~Swapped() { swap(); }
  void swap() {
    if (value.crow_handle) std::swap_ranges(at, at + size, static_cast<char*>(value.crow_handle.get()));
  }
};

// Empties a handle until the end of the block, so that a callback cannot use what is being changed.
template <class Handle>
struct Withheld {
  Handle& home;
  Handle held;
  explicit Withheld(Handle& handle) : home(handle), held(std::move(handle)) {}
  ~Withheld() { home = std::move(held); }
};

}  // namespace detail
}  // namespace crow

#endif

