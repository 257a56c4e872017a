
// A call from Python: its arguments are bound and put into a frame, and then its outputs are read.

// Gives the arguments in the order of the parameters.
CROW_COLD PyObject* const* bind(Call& call, Run<const Slot> params, PyObject* const* given, size_t count, PyObject* names) {
  const char* const callee = call.callee->definition.ml_name;
  if (count > params.count) {
    const char* const format = "%s() takes %zu argument%s, but was given %zu";
    return PyErr_Format(PyExc_TypeError, format, callee, params.count, params.count == 1 ? "" : "s", count), nullptr;
  }
  PyObject** const bound = reinterpret_cast<PyObject**>(call.room(params.count * sizeof(PyObject*)));
  if (!bound) return nullptr;
  for (size_t i = 0; i != params.count; ++i) bound[i] = i < count ? given[i] : nullptr;
  for (Py_ssize_t i = 0; names && i != Py_SIZE(names); ++i) {
    PyObject* const name = PyTuple_GetItem(names, i);
    Py_ssize_t length;
    const char* const text = PyUnicode_AsUTF8AndSize(name, &length);
    if (!text) return nullptr;
    size_t at = 0;
    while (at != params.count && (strcmp(params[at].name, text) || strlen(text) != size_t(length))) ++at;
    if (at == params.count || bound[at]) {
      const char* const fault = at == params.count ? "an unexpected keyword" : "multiple values for";
      return PyErr_Format(PyExc_TypeError, "%s() got %s argument %R", callee, fault, name), nullptr;
    }
    bound[at] = given[count + size_t(i)];
  }
  for (size_t i = 0; i != params.count; ++i) {
    if (!bound[i]) return PyErr_Format(PyExc_TypeError, "%s() missing required argument '%s'", callee, params[i].name), nullptr;
  }
  return bound;
}

// A parameter that Crow may change.
struct Changed {
  const Slot* slot;
  PyObject* object;
  // Where the new value will be, unless the object is changed in place.
  const char* at;
  const Py_buffer* view;
  PyObject* fresh;
};

bool overlap(const Changed& a, const Changed& b) {
  if (a.slot->mode == Mode::Replace || b.slot->mode == Mode::Replace) return false;
  if (!a.view || !b.view) return a.object == b.object;
  const uintptr_t first = uintptr_t(a.view->buf), second = uintptr_t(b.view->buf);
  return a.view->len && b.view->len && first < second + size_t(b.view->len) && second < first + size_t(a.view->len);
}

// Puts an argument that Crow takes by its address, or may change.
bool put_place(Call& call, Changed& place, char* at) {
  const Slot& slot = *place.slot;
  const Type& type = *slot.type;
  PyObject* const value = place.object;
  if (type.kind >= Kind::Handle && slot.is_address) {
    const Held::What loan = slot.mode == Mode::In ? Held::Read : slot.mode == Mode::Take ? Held::Taken : Held::Write;
    void* const held = lend_handle(call, type, value, loan);
    return store(at, held), held;
  }
  if (type.kind == Kind::Dict) {
    if (!PyDict_Check(value)) return mismatch(call, "a dict to change", value);
    place.at = static_cast<char*>(make_map(call, type, value));
    return store(at, place.at), place.at;
  }
  if ((type.kind == Kind::List || type.kind == Kind::Array) && !PyList_Check(value)) {
    if (slot.mode == Mode::InPlace || (type.kind == Kind::Array && slot.is_address)) {
      const Py_buffer* const view = place.view = view_of(call, *type.element, value);
      if (!view || view->readonly || !lies_ready(*view)) {
        return mismatch(call, "a list, or a writable and contiguous buffer of the same element type", value);
      }
      if (type.kind == Kind::List) return put_buffer(call, type, *view, at);
      return store(at, view->buf), start_elements(call, type, size_t(view->shape[0]), at);
    }
    const bool is_bytes = type.element->kind == Kind::Unsigned && type.element->size == 1;
    if (!is_bytes || !PyByteArray_Check(value)) return mismatch(call, "a list, which the function may resize", value);
    // Lending its own bytes would keep it from being resized.
    PyObject* const copy = PyBytes_FromObject(value);
    const bool is_put = copy && put_other(call, type, copy, at);
    Py_XDECREF(copy);
    return place.at = at, is_put;
  }
  if (slot.is_address) {
    char* const room = call.room(type.size);
    store(at, room);
    at = room;
  }
  return (place.at = at) && put_part(call, type, value, at);
}

// Gives `object` the content of `fresh`, which gets the old content or keeps its own.
bool update(const Type& type, PyObject* object, PyObject* fresh) {
  if (type.kind == Kind::Dict) return PyDict_Clear(object), PyDict_Update(object, fresh) == 0;
  if (type.kind != Kind::Struct) return PySequence_SetSlice(object, 0, PY_SSIZE_T_MAX, fresh) == 0;
  for (const Part& part : type.cases[0].parts) {
    PyObject* const old = field_of(object, part);
    field_of(object, part) = field_of(fresh, part);
    field_of(fresh, part) = old;
  }
  return true;
}

CROW_INLINE PyObject* get_result(const Export& callee, const char* frame) {
  if (!callee.result) return Py_NewRef(Py_None);
  const Type& type = *callee.result->type;
  const char* const at = frame + callee.result->offset;
  if (!callee.raises) return get(type, at);
  const bool is_error = load_bits(at, type.length);
  PyObject* const value = get_only_part(type.cases[is_error], at);
  if (!is_error || !value) return value;
  if (PyObject* const error = PyObject_CallFunctionObjArgs(library.error, value, nullptr)) {
    PyErr_SetObject(library.error, error);
    Py_DECREF(error);
  }
  Py_DECREF(value);
  return nullptr;
}

bool has_result(const Export& callee) {
  if (!callee.raises) return callee.result;
  const Run<const Part> parts = callee.result->type->cases[0].parts;
  return parts.count && parts[0].type->kind != Kind::Void;
}

// All is read before anything is updated, since an output may point into an argument.
PyObject* get_outputs(const Export& callee, const char* frame, Run<Changed> changed) {
  bool is_read = true;
  for (Changed& place : changed) is_read = is_read && (!place.at || (place.fresh = get_other(*place.slot->type, place.at)));
  PyObject* result = is_read ? get_result(callee, frame) : nullptr;
  // What a function has changed before it returns an `Err` stays changed.
  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  Py_ssize_t count = has_result(callee);
  for (const Changed& place : changed) {
    count += place.slot->mode == Mode::Replace;
    if (is_read && place.at && place.slot->mode != Mode::Replace) is_read = update(*place.slot->type, place.object, place.fresh);
  }
  if (type) PyErr_Restore(type, error, traceback);
  if (!is_read) Py_CLEAR(result);
  if (result && count > has_result(callee)) {
    PyObject* const all = PyTuple_New(count);
    Py_ssize_t next = 0;
    if (all && has_result(callee)) PyTuple_SetItem(all, next++, Py_NewRef(result));
    for (const Changed& place : changed) {
      if (all && place.slot->mode == Mode::Replace) PyTuple_SetItem(all, next++, Py_NewRef(place.fresh));
    }
    Py_DECREF(result);
    result = all && count == 1 ? Py_NewRef(PyTuple_GetItem(all, 0)) : Py_XNewRef(all);
    Py_XDECREF(all);
  }
  for (const Changed& place : changed) Py_XDECREF(place.fresh);
  return result;
}

CROW_COLD PyObject* refused(const Call& call) {
  const bool is_operand = call.callee->role == Role::Operator && call.slot != call.callee->params.first;
  if (call.busy || !is_operand || !PyErr_ExceptionMatches(PyExc_TypeError)) return nullptr;
  PyErr_Clear();
  return Py_NewRef(Py_NotImplemented);
}

CROW_INLINE PyObject* finish(const Export& callee, char* frame, Run<Changed> changed) {
  if (!run(callee.gil, [&] { return callee.function(frame); })) return raise_failure(frame), nullptr;
  PyObject* const result = changed.count ? get_outputs(callee, frame, changed) : get_result(callee, frame);
  // After a failure a resource may be left there, whose `drop` may do anything.
  if (callee.release) run(!result || callee.release_locks ? Gil::AlwaysReleased : Gil::Kept, [&] { return callee.release(frame), true; });
  return result;
}

CROW_INLINE PyObject* attempt(Call& call, PyObject* self, PyObject* const* given, size_t count, PyObject* names) {
  const Export& callee = *call.callee;
  const size_t first = callee.role >= Role::Method;
  if (names || count + first != callee.params.count) {
    given = bind(call, {callee.params.first + first, callee.params.count - first}, given, count, names);
    if (!given) return nullptr;
  }
  char* const frame = call.room(callee.frame_size + (callee.changes ? callee.params.count * sizeof(Changed) : 0));
  if (!frame) return nullptr;
  Run<Changed> changed{reinterpret_cast<Changed*>(frame + callee.frame_size), 0};
  for (size_t i = 0; i != callee.params.count; ++i) {
    const Slot& slot = *(call.slot = &callee.params[i]);
    PyObject* const value = i < first ? self : given[i - first];
    if (slot.mode <= Mode::Take && !slot.is_address) {
      if (!put(call, *slot.type, value, frame + slot.offset)) return refused(call);
      continue;
    }
    Changed place{&slot, value, nullptr, nullptr, nullptr};
    if (!put_place(call, place, frame + slot.offset)) return refused(call);
    if (!place.at && !place.view) continue;
    for (const Changed& other : changed) {
      if (overlap(place, other)) return raise_panic("two arguments that are lent for change overlap"), nullptr;
    }
    changed[changed.count++] = place;
  }
  call.was_made = true;
  return finish(callee, frame, changed);
}

[[gnu::noinline, maybe_unused]] PyObject* call_export(const Export& callee, PyObject* self, PyObject* const* given, Py_ssize_t count, PyObject* names) {
  for (;;) {
    if (callee.role == Role::Close && !reinterpret_cast<Handle*>(self)->value) return Py_NewRef(Py_None);
    Call call(&callee);
    PyObject* const result = attempt(call, self, given, size_t(count), names);
    call.end();
    if (!call.busy || !wait_for(*call.busy)) return result;
  }
}

// Like `try_number`, for the other arguments that need nothing to be held.
CROW_INLINE bool try_simple(const Type& type, PyObject* value, char* at) {
  if (type.kind <= Kind::Float) return try_number(type, value, at);
  if (type.kind == Kind::Str && PyUnicode_CheckExact(value)) {
    Py_ssize_t count;
    const char* const first = PyUnicode_AsUTF8AndSize(value, &count);
    store(at, List{first, first ? size_t(count) : 0, nullptr});
    return first || (PyErr_Clear(), false);
  }
  if (type.kind != Kind::Struct || reinterpret_cast<PyObject*>(Py_TYPE(value)) != type.cases[0].object()) return false;
#pragma GCC unroll 4
  for (const Part& part : type.cases[0].parts) {
    if (!field_of(value, part) || !try_number(*part.type, field_of(value, part), at + part.offset)) return false;
  }
  return true;
}

// A handle needs no loan if no Python code can run until the call ends.
CROW_INLINE bool try_receiver(const Export& callee, PyObject* self, char* frame) {
  const Slot& slot = callee.params[0];
  if (slot.type->kind < Kind::Handle) return slot.mode == Mode::In && try_simple(*slot.type, self, frame + slot.offset);
  const Handle& handle = as_handle(self);
  if (handle.type != slot.type || !handle.value || handle.readers || handle.writer || handle.lent) return false;
  if (slot.mode == Mode::Take || callee.calls_back || !keeps_gil(callee.gil)) return false;
  slot.is_address ? store(frame + slot.offset, handle.value) : void(memcpy(frame + slot.offset, handle.value, slot.type->size));
  return true;
}

// Most calls have only simple arguments, and are made by this, folded for each export. Any other starts again in `call_export`.
CROW_INLINE PyObject* enter(PyObject* self, PyObject* const* given, Py_ssize_t count, PyObject* names, const Export& callee) {
  alignas(8) char frame[256];
  const bool has_receiver = callee.role >= Role::Method;
  const Slot* slot = callee.params.first + has_receiver;
  if (names || count != callee.params.end() - slot || callee.frame_size > sizeof frame) goto in_full;
#pragma GCC unroll 8
  for (size_t i = 0; i != callee.params.count - has_receiver; ++i) {
    if (slot[i].mode != Mode::In || !try_simple(*slot[i].type, given[i], frame + slot[i].offset)) goto in_full;
  }
  if (!has_receiver || try_receiver(callee, self, frame)) return finish(callee, frame, {});
in_full:
  return call_export(callee, self, given, count, names);
}
