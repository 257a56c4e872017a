
// Calls from Crow to Python's callables and objects. They may come from any thread, with or without the GIL.

struct Wrapped {
  PyObject* object;
  const Type* type;
};

void release_objects(PyObject* a, PyObject* b = nullptr, PyObject* c = nullptr) {
  if (!Py_IsInitialized()) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_XDECREF(a);
  Py_XDECREF(b);
  Py_XDECREF(c);
  PyGILState_Release(state);
}

// A handle stands for Crow's own value only where the callback must not have a copy.
PyObject* get_argument(const Slot& slot, char* at) {
  if (slot.type->kind < Kind::Handle || !slot.is_address || slot.mode == Mode::Take) return get_other(*slot.type, at);
  PyObject* const object = empty_handle(*slot.type);
  if (object) as_handle(object).value = at, as_handle(object).lent = slot.mode == Mode::In ? Handle::ToRead : Handle::ToChange;
  return object;
}

// Python may still hold it. A resource is then closed, and any other value becomes a copy.
void take_back(Handle& handle) {
  while (handle.readers || handle.writer) {
    Py_INCREF(&handle.base);
    if (!wait_for(handle)) PyErr_WriteUnraisable(&handle.base);
  }
  handle.value = handle.type->kind == Kind::Resource ? nullptr : handle.type->keep(handle.value);
  handle.lent = Handle::No;
}

bool give(const Slot& slot, PyObject* value, char* at) {
  const Type& type = *slot.type;
  if (type.assign) {
    PyObject* const given[] = {PyLong_FromVoidPtr(at), value};
    PyObject* const none = given[0] ? call_export(*type.assign, nullptr, given, 2, nullptr) : nullptr;
    Py_XDECREF(given[0]);
    Py_XDECREF(none);
    return none;
  }
  for (;;) {
    const Export unnamed{};
    Call call(&unnamed);
    call.slot = &slot;
    char* const fresh = call.room(type.size);
    char* const made = type.kind == Kind::Dict     ? static_cast<char*>(make_map(call, type, value))
                       : fresh && put_part(call, type, value, fresh) ? fresh
                                                                     : nullptr;
    // A map's old content is dropped with the call.
    for (size_t i = 0; made && i != type.size; ++i) {
      const char old = at[i];
      at[i] = made[i], made[i] = old;
    }
    call.end();
    if (!call.busy || !wait_for(*call.busy)) return made;
  }
}

// For a `Result`, what is returned is the `Ok`, and a `CrowError` is the `Err`.
bool give_result(const Export& method, size_t variant, PyObject* value, char* at) {
  if (!method.raises) return !method.result || give(*method.result, value, at);
  PyObject* const wrapped = PyObject_CallFunctionObjArgs(method.result->type->cases[variant].object(), value, nullptr);
  const bool is_given = wrapped && give(*method.result, wrapped, at);
  Py_XDECREF(wrapped);
  return is_given;
}

// The mirror of `get_outputs`. `returned` is null if the callback has raised an `Err`.
bool give_outputs(const Export& method, PyObject* arguments, PyObject* returned, char* const* slots) {
  Py_ssize_t count = has_result(method), next = count;
  for (const Slot& slot : method.params) count += slot.mode == Mode::Replace;
  if (returned && count > 1 && !(PyTuple_Check(returned) && Py_SIZE(returned) == count)) {
    return PyErr_Format(PyExc_TypeError, "the callback must return a tuple of %zd", count), false;
  }
  const auto output = [&](Py_ssize_t index) { return count > 1 ? PyTuple_GetItem(returned, index) : returned; };
  for (size_t i = 1; i != method.params.count; ++i) {
    const Slot& slot = method.params[i];
    PyObject* const value = slot.mode == Mode::Replace ? (returned ? output(next++) : nullptr)
                            : slot.mode == Mode::Update && slot.type->kind < Kind::Handle
                                ? PyTuple_GetItem(arguments, Py_ssize_t(i - 1))
                                : nullptr;
    if (value && !give(slot, value, slots[i])) return false;
  }
  return !returned || give_result(method, 0, has_result(method) ? output(0) : Py_None, slots[0]);
}

// Clears the exception if it is a `CrowError` whose payload the method can return.
bool give_error(const Export& method, PyObject* arguments, char* const* slots) {
  if (!method.raises || !PyErr_ExceptionMatches(library.error)) return false;
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  PyObject* const value = PyObject_GetAttrString(error, "value");
  const bool is_given = value && give_outputs(method, arguments, nullptr, slots) && give_result(method, 1, value, slots[0]);
  Py_XDECREF(value);
  PyErr_Restore(type, error, traceback);
  if (is_given) PyErr_Clear();
  return is_given;
}

bool call_back(const Wrapped& wrapped, const Export& method, PyObject* arguments, char* const* slots) {
  for (size_t i = 1; i != method.params.count; ++i) {
    const Slot& slot = method.params[i];
    PyObject* argument = get_argument(slot, slots[i]);
    if (argument && slot.mode == Mode::Update && PyBytes_Check(argument)) {
      PyObject* const bytes = argument;
      argument = PyByteArray_FromObject(bytes);
      Py_DECREF(bytes);
    }
    if (!argument) return false;
    PyTuple_SetItem(arguments, Py_ssize_t(i - 1), argument);
  }
  PyObject* const callable = wrapped.type->kind == Kind::Proto ? PyObject_GetAttrString(wrapped.object, method.definition.ml_name)
                                                               : Py_NewRef(wrapped.object);
  PyObject* const returned = callable ? PyObject_Call(callable, arguments, nullptr) : nullptr;
  Py_XDECREF(callable);
  const bool is_given = returned ? give_outputs(method, arguments, returned, slots) : give_error(method, arguments, slots);
  Py_XDECREF(returned);
  return is_given;
}

bool serve(void* object, uint32_t number, char* const* slots, void* room) {
  Failure* const failure = static_cast<Failure*>(room);
  static constexpr char message[] = "a callback raised a Python exception";
  *failure = {message, sizeof message - 1, nullptr, nullptr};
  if (!Py_IsInitialized()) return false;
  const Wrapped& wrapped = *static_cast<Wrapped*>(object);
  const Export& method = *wrapped.type->methods[number].callee;
  const PyGILState_STATE state = PyGILState_Ensure();
  // Crow may be dropping something on behalf of a call that has failed.
  Thrown earlier{}, raised{};
  PyErr_Fetch(&earlier.type, &earlier.value, &earlier.traceback);
  PyObject* const arguments = PyTuple_New(Py_ssize_t(method.params.count - 1));
  const bool is_served = arguments && call_back(wrapped, method, arguments, slots);
  if (!is_served) PyErr_Fetch(&raised.type, &raised.value, &raised.traceback);
  for (size_t i = 1; arguments && i != method.params.count; ++i) {
    PyObject* const argument = PyTuple_GetItem(arguments, Py_ssize_t(i - 1));
    if (argument && method.params[i].type->kind >= Kind::Handle && as_handle(argument).lent) take_back(as_handle(argument));
  }
  Py_XDECREF(arguments);
  PyErr_Restore(earlier.type, earlier.value, earlier.traceback);
  PyGILState_Release(state);
  if (is_served) return true;
  raised.language = Thrown::python;
  raised.release = [](Thrown* thrown) { release_objects(thrown->type, thrown->value, thrown->traceback), free(thrown); };
  if ((failure->thrown = static_cast<Thrown*>(malloc(sizeof raised)))) *failure->thrown = raised;
  return false;
}

// A function value or a proto that leads to `object`. Crow may keep it for as long as it likes.
void* wrap_object(Call& call, const Type& type, PyObject* object) {
  if (type.kind == Kind::Function && !PyCallable_Check(object)) return mismatch(call, "a callable", object), nullptr;
  for (const Method& method : type.methods) {
    const char* const name = method.callee->definition.ml_name;
    if (type.kind == Kind::Proto && !PyObject_HasAttrString(object, name)) {
      return refuse(call, PyExc_TypeError, "%R has no method '%s'", Py_TYPE(object), name), nullptr;
    }
  }
  Wrapped* const wrapped = static_cast<Wrapped*>(malloc(sizeof(Wrapped)));
  if (!wrapped) return PyErr_NoMemory(), nullptr;
  *wrapped = {Py_NewRef(object), &type};
  const auto release = [](void* given) { release_objects(static_cast<Wrapped*>(given)->object), free(given); };
  return call.own(type, type.wrap(wrapped, serve, release));
}
