
// From Python's objects to Crow's layout. Each function gives false if it has raised, or must wait for a handle.

bool put_other(Call& call, const Type& type, PyObject* value, char* at);
bool put_text(Call& call, PyObject* value, char* at);
void* wrap_object(Call& call, const Type& type, PyObject* object);

CROW_COLD bool out_of_range(const Call& call, const Type& type) {
  PyErr_Clear();
  const char letter = type.kind == Kind::Float ? 'f' : type.kind == Kind::Signed ? 'i' : 'u';
  return refuse(call, PyExc_OverflowError, "the number does not fit in %c%zu", letter, 8 * type.size);
}

CROW_COLD bool put_unusual_integer(const Call& call, const Type& type, PyObject* value, char* at) {
  if (PyErr_Occurred()) return !PyIndex_Check(value) && mismatch(call, "int", value);
  if (type.kind == Kind::Signed || type.size < 8) return out_of_range(call, type);
  PyObject* const whole = PyNumber_Index(value);
  if (!whole) return false;
  store(at, PyLong_AsUnsignedLongLong(whole));
  Py_DECREF(whole);
  return !PyErr_Occurred() || out_of_range(call, type);
}

CROW_INLINE bool try_integer(const Type& type, PyObject* value, char* at) {
  int overflow;
  const int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
  const bool fits = type.kind == Kind::Signed ? sign_extend(uint64_t(number), type.size) == number
                                              : number >= 0 && (type.size == 8 || !(number >> 8 * type.size));
  store_bits(at, type.size, uint64_t(number));
  return fits && (number != -1 || !(overflow || PyErr_Occurred()));
}

// Takes only what needs no Python code to run, and raises nothing.
CROW_INLINE bool try_number(const Type& type, PyObject* value, char* at) {
  if (type.kind <= Kind::Unsigned) return PyLong_CheckExact(value) && try_integer(type, value, at);
  return type.kind == Kind::Float && type.size == 8 && PyFloat_CheckExact(value) && (store(at, PyFloat_AsDouble(value)), true);
}

CROW_INLINE bool put_float(const Call& call, const Type& type, PyObject* value, char* at) {
  const double number = PyFloat_AsDouble(value);
  if (number == -1 && PyErr_Occurred()) return PyErr_ExceptionMatches(PyExc_TypeError) && mismatch(call, "float", value);
  if (type.size == 8) return store(at, number), true;
  store(at, float(number));
  return !__builtin_isinf(float(number)) || __builtin_isinf(number) || out_of_range(call, type);
}

CROW_INLINE bool put(Call& call, const Type& type, PyObject* value, char* at) {
  if (type.kind <= Kind::Unsigned) return try_integer(type, value, at) || put_unusual_integer(call, type, value, at);
  return type.kind == Kind::Float ? put_float(call, type, value, at) : put_other(call, type, value, at);
}

// Converting a part may run Python code, which may take it out of its container.
bool put_part(Call& call, const Type& type, PyObject* value, char* at) {
  if (type.kind == Kind::Str) return call.keep_alive(value) && put_text(call, value, at);
  Py_INCREF(value);
  const bool is_put = put(call, type, value, at);
  Py_DECREF(value);
  return is_put;
}

bool put_text(Call& call, PyObject* value, char* at) {
  Py_ssize_t count;
  const char* first = PyUnicode_AsUTF8AndSize(value, &count);
  if (!first) {
    if (!PyUnicode_Check(value)) return mismatch(call, "str", value);
    PyErr_Clear();
    PyObject* const bytes = PyUnicode_AsEncodedString(value, "utf-8", "surrogateescape");
    const bool is_kept = bytes && call.keep_alive(bytes);
    Py_XDECREF(bytes);
    if (!is_kept) return false;
    first = PyBytes_AsString(bytes), count = PyBytes_Size(bytes);
  }
  store(at, List{first, size_t(count), nullptr});
  return true;
}

// Whether the rows of the buffer are laid out as `element` is.
bool has_format(const Py_buffer& view, const Type* element) {
  int dimension = 1;
  for (; element->kind == Kind::Array; element = element->element, ++dimension) {
    if (dimension >= view.ndim || size_t(view.shape[dimension]) != element->length) return false;
  }
  if (element->kind > Kind::Char || dimension != view.ndim || size_t(view.itemsize) != element->size) return false;
  static const char* const letters[] = {"bhilqn", "BHILQN", "fd", "?", "cB"};
  const char* format = view.format ? view.format : "B";
  format += *format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>');
  return *format && !format[1] && strchr(letters[size_t(element->kind)], *format);
}

// The buffer of `value`, if it has one of such elements. It is held until the call ends.
const Py_buffer* view_of(Call& call, const Type& element, PyObject* value) {
  if (!PyObject_CheckBuffer(value)) return nullptr;
  Py_buffer* const view = reinterpret_cast<Py_buffer*>(call.room(sizeof(Py_buffer)));
  if (!view || PyObject_GetBuffer(value, view, PyBUF_RECORDS_RO) != 0) return PyErr_Clear(), nullptr;
  if (has_format(*view, &element) && call.hold(Held::Buffer, view)) return view;
  PyBuffer_Release(view);
  return PyErr_Clear(), nullptr;
}

// Whether Crow can use the elements where they are. A `bool` of NumPy's may be any byte.
bool lies_ready(const Py_buffer& view) {
  if (!PyBuffer_IsContiguous(&view, 'C') || uintptr_t(view.buf) % size_t(view.itemsize)) return false;
  uint8_t bits = 0;
  if (view.format && strchr(view.format, '?')) {
    for (Py_ssize_t i = 0; i != view.len; ++i) bits |= static_cast<const uint8_t*>(view.buf)[i];
  }
  return bits <= 1;
}

// Gives the room for the elements of a list or array.
char* start_elements(Call& call, const Type& type, size_t count, char* at) {
  if (type.kind == Kind::List) {
    char* const first = call.room_for(count, type.element->size);
    store(at, List{first, count, nullptr});
    return first;
  }
  if (count == type.length) return at;
  return refuse(call, PyExc_ValueError, "expected %zu elements, not %zu", type.length, count), nullptr;
}

bool put_buffer(Call& call, const Type& type, const Py_buffer& view, char* at) {
  const size_t count = size_t(view.shape[0]);
  if (type.kind == Kind::List && lies_ready(view)) return store(at, List{static_cast<char*>(view.buf), count, nullptr}), true;
  char* const first = start_elements(call, type, count, at);
  if (!first || (view.len && PyBuffer_ToContiguous(first, &view, view.len, 'C') != 0)) return false;
  if (view.format && strchr(view.format, '?')) {
    for (Py_ssize_t i = 0; i != view.len; ++i) first[i] = first[i] != 0;
  }
  return true;
}

bool put_elements(Call& call, const Type& type, PyObject* value, char* at) {
  const Type& element = *type.element;
  const bool is_list = PyList_CheckExact(value);
  if (!is_list && !PyTuple_CheckExact(value)) {
    if (const Py_buffer* view = view_of(call, element, value)) return put_buffer(call, type, *view, at);
    if (PyUnicode_Check(value) || !PySequence_Check(value)) return mismatch(call, "a sequence", value);
    PyObject* const copy = PySequence_Tuple(value);
    const bool is_put = copy && put_elements(call, type, copy, at);
    Py_XDECREF(copy);
    return is_put;
  }
  const Py_ssize_t count = Py_SIZE(value);
  if (!(at = start_elements(call, type, size_t(count), at))) return false;
  const auto item = is_list ? PyList_GetItem : PyTuple_GetItem;
  const bool may_recur = element.kind > Kind::Str;
  if (may_recur && !descend()) return false;
  Py_ssize_t i = 0;
  if (element.kind == Kind::Float && element.size == 8) {
    for (PyObject* next; i != count && PyFloat_CheckExact(next = item(value, i)); ++i, at += 8) store(at, PyFloat_AsDouble(next));
  }
  for (; i != count; ++i, at += element.size) {
    PyObject* const next = item(value, i);
    if (!next || !(try_number(element, next, at) || put_part(call, element, next, at))) break;
  }
  if (may_recur) ascend();
  return i == count;
}

bool put_parts(Call& call, const Type& type, const Case& variant, PyObject* value, char* at) {
  for (const Part& part : variant.parts) {
    PyObject* const held = variant.path               ? field_of(value, part)
                           : type.kind == Kind::Tuple ? PyTuple_GetItem(value, &part - variant.parts.first)
                                                      : value;
    if (!held) return refuse(call, PyExc_AttributeError, "this %s has no '%s'", variant.path, part.name);
    if (!put_part(call, *part.type, held, at + part.offset)) return false;
  }
  return true;
}

bool put_case(Call& call, const Type& type, const Case& variant, PyObject* value, char* at) {
  if (type.length) store_bits(at, type.length, variant.tag);
  at += variant.offset;
  if (!variant.box_size) return put_parts(call, type, variant, value, at);
  char* const box = call.room(8 + variant.box_size);
  if (!box) return false;
  // It has so many shares that Crow never changes or frees it.
  store(box, uint64_t(1) << 62);
  store(at, box);
  if (!descend()) return false;
  const bool is_put = put_parts(call, type, variant, value, box + 8);
  ascend();
  return is_put;
}

// A map of Crow's own with the entries of a mapping. It lasts until the call ends.
void* make_map(Call& call, const Type& type, PyObject* value) {
  if (!PyDict_Check(value) && !PyObject_HasAttrString(value, "items")) return mismatch(call, "a mapping", value), nullptr;
  char* const frame = call.room(type.insert->frame_size + type.size);
  void* const map = frame ? call.own(type, type.keep(memset(frame, 0, type.size))) : nullptr;
  if (!map) return nullptr;
  const Run<const Slot> params = type.insert->params;
  const auto insert = [&](PyObject* key, PyObject* entry) {
    store(frame + params[0].offset, map);
    return put_part(call, *params[1].type, key, frame + params[1].offset) &&
           put_part(call, *params[2].type, entry, frame + params[2].offset) &&
           (run(type.insert->gil, [&] { return type.insert->function(frame); }) || raise_failure(frame));
  };
  // Nothing else can reach the copy, and so change it meanwhile.
  PyObject* const entries = PyObject_CallFunctionObjArgs(reinterpret_cast<PyObject*>(&PyDict_Type), value, nullptr);
  if (!entries || !descend()) return Py_DecRef(entries), nullptr;
  bool is_put = true;
  PyObject *key, *entry;
  for (Py_ssize_t position = 0; is_put && PyDict_Next(entries, &position, &key, &entry);) is_put = insert(key, entry);
  ascend();
  Py_DECREF(entries);
  return is_put ? map : nullptr;
}

// The value of a handle, on loan. If Crow is to take it from a `copy`, what it leaves there goes back.
void* lend_handle(Call& call, const Type& type, PyObject* value, Held::What loan, const char* copy = nullptr) {
  Handle& handle = *reinterpret_cast<Handle*>(value);
  if (!is_instance(value, type.object()) || handle.type != &type) {
    const bool may_be_replaced = loan == Held::Write && call.slot->mode != Mode::Callback;
    return type.wrap && !may_be_replaced ? wrap_object(call, type, value) : (mismatch(call, type.name, value), nullptr);
  }
  if (!handle.value) return refuse(call, PyExc_ValueError, "this %s is closed", type.name), nullptr;
  if (!borrow(call, handle, loan, copy)) return nullptr;
  if (loan != Held::Read || type.kind == Kind::Resource || !call.callee->calls_back) return handle.value;
  // Crow reads a copy, so that a callback is free to change the original.
  void* const snapshot = type.keep(handle.value);
  end_loan(*call.held, false);
  call.held = call.held->next;
  return call.own(type, snapshot);
}

bool put_other(Call& call, const Type& type, PyObject* value, char* at) {
  switch (type.kind) {
    case Kind::Str: return put_text(call, value, at);
    case Kind::Array:
    case Kind::List: return put_elements(call, type, value, at);
    case Kind::Bool:
      if (value != Py_True && value != Py_False) {
        // NumPy's own `bool` is a buffer of one.
        Py_buffer view;
        if (PyObject_GetBuffer(value, &view, PyBUF_RECORDS_RO) != 0) break;
        const bool is_bool = view.ndim == 0 && view.format && !strcmp(view.format, "?");
        if (is_bool) value = *static_cast<char*>(view.buf) ? Py_True : Py_False;
        PyBuffer_Release(&view);
        if (!is_bool) break;
      }
      return store(at, value == Py_True), true;
    case Kind::Char: {
      char text[sizeof(List)];
      if (!put_text(call, value, text)) return false;
      if (load<List>(text).count != 1) return refuse(call, PyExc_ValueError, "expected a str of one byte");
      return *at = *load<List>(text).first, true;
    }
    case Kind::Void:
      if (value == Py_None) return true;
      break;
    case Kind::Tuple:
      if (!PyTuple_Check(value)) break;
      if (size_t(Py_SIZE(value)) == type.cases[0].parts.count) return put_parts(call, type, type.cases[0], value, at);
      return refuse(call, PyExc_TypeError, "expected a tuple of %zu, not of %zd", type.cases[0].parts.count, Py_SIZE(value));
    case Kind::Plain:
      for (const Case& member : type.cases) {
        if (value == member.object()) return store_bits(at, type.size, member.tag), true;
      }
      break;
    case Kind::Option: {
      const Case& variant = type.cases[value != Py_None];
      if (variant.path && !is_instance(value, variant.object())) break;
      return put_case(call, type, variant, value, at);
    }
    case Kind::Struct:
    case Kind::Tagged:
      for (const Case& variant : type.cases) {
        if (is_instance(value, variant.object())) return put_case(call, type, variant, value, at);
      }
      break;
    case Kind::Dict: {
      const void* const map = make_map(call, type, value);
      return map && memcpy(at, map, type.size);
    }
    case Kind::Handle:
    case Kind::Function:
    case Kind::Proto:
    case Kind::Resource: {
      const bool is_taken = type.kind == Kind::Resource && call.slot->mode == Mode::Take;
      const void* const held = lend_handle(call, type, value, is_taken ? Held::Taken : Held::Read, at);
      return held && memcpy(at, held, type.size);
    }
    default: break;
  }
  return mismatch(call, type.name, value);
}
