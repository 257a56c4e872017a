
// From Crow's layout to new Python objects. Each function gives null if it has raised.

PyObject* get_other(const Type& type, const char* at);

CROW_INLINE PyObject* get(const Type& type, const char* at) {
  if (type.kind == Kind::Signed) return PyLong_FromLongLong(sign_extend(load_bits(at, type.size), type.size));
  if (type.kind == Kind::Float) return PyFloat_FromDouble(type.size == 8 ? load<double>(at) : double(load<float>(at)));
  return type.kind == Kind::Str ? decode(load<List>(at).first, load<List>(at).count) : get_other(type, at);
}

CROW_COLD PyObject* damaged() {
  return raise_panic("a value from Crow was left half changed by an earlier panic"), nullptr;
}

template <class Get>
CROW_INLINE PyObject* get_each(const char* at, size_t count, size_t size, Get get_one) {
  PyObject* const list = PyList_New(Py_ssize_t(count));
  for (size_t i = 0; list && i != count; ++i, at += size) {
    PyObject* const item = get_one(at);
    if (!item) return Py_DecRef(list), nullptr;
    PyList_SetItem(list, Py_ssize_t(i), item);
  }
  return list;
}

PyObject* get_elements(const Type& element, const char* at, size_t count) {
  if (element.kind == Kind::Unsigned && element.size == 1) return PyBytes_FromStringAndSize(count ? at : "", Py_ssize_t(count));
  if (element.kind == Kind::Signed && element.size == 4) {
    return get_each(at, count, 4, [](const char* one) { return PyLong_FromLong(load<int32_t>(one)); });
  }
  const bool may_recur = element.kind > Kind::Str;
  if (may_recur && !descend()) return nullptr;
  PyObject* const list = get_each(at, count, element.size, [&](const char* one) { return get(element, one); });
  if (may_recur) ascend();
  return list;
}

// Where the parts of a variant lie.
const char* payload_of(const Case& variant, const char* at) {
  if (!variant.box_size) return at + variant.offset;
  const char* const box = load<const char*>(at + variant.offset);
  return box ? box + 8 : (damaged(), nullptr);
}

PyObject* get_only_part(const Case& variant, const char* at) {
  if (!variant.parts.count) return Py_NewRef(Py_None);
  at = payload_of(variant, at);
  return at ? get(*variant.parts[0].type, at + variant.parts[0].offset) : nullptr;
}

// An instance of the variant's class, or else a tuple.
PyObject* get_parts(const Case& variant, const char* at) {
  if (!(at = payload_of(variant, at)) || (variant.box_size && !descend())) return nullptr;
  PyObject* whole = variant.path ? PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(variant.object()), 0)
                                 : PyTuple_New(Py_ssize_t(variant.parts.count));
  for (size_t i = 0; whole && i != variant.parts.count; ++i) {
    const Part& part = variant.parts[i];
    PyObject* const value = get(*part.type, at + part.offset);
    if (!value) {
      Py_CLEAR(whole);
    } else if (variant.path) {
      field_of(whole, part) = value;
    } else {
      PyTuple_SetItem(whole, Py_ssize_t(i), value);
    }
  }
  if (variant.box_size) ascend();
  return whole;
}

PyObject* get_dict(const Type& type, const char* at) {
  const Export& items = *type.items;
  Call call(&items);
  char* const frame = call.room(items.frame_size);
  PyObject* dict = nullptr;
  if (frame && memcpy(frame + items.params[0].offset, at, type.size) && (items.function(frame) || raise_failure(frame))) {
    const List entries = load<List>(frame + items.result->offset);
    const Type& entry = *items.result->type->element;
    const Run<const Part> parts = entry.cases[0].parts;
    if (descend()) {
      dict = PyDict_New();
      for (size_t i = 0; dict && i != entries.count; ++i) {
        PyObject* const key = get_other(*parts[0].type, entries.first + i * entry.size + parts[0].offset);
        PyObject* const value = key ? get_other(*parts[1].type, entries.first + i * entry.size + parts[1].offset) : nullptr;
        if (!value || PyDict_SetItem(dict, key, value) != 0) Py_CLEAR(dict);
        Py_XDECREF(key);
        Py_XDECREF(value);
      }
      ascend();
    }
    items.release(frame);
  }
  call.end();
  return dict;
}

Handle& as_handle(PyObject* object) { return *reinterpret_cast<Handle*>(object); }

PyObject* empty_handle(const Type& type) {
  PyObject* const object = PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.object()), 0);
  if (object) as_handle(object).type = &type;
  return object;
}

// Takes a resource, and shares any other value.
PyObject* get_handle(const Type& type, const void* at) {
  PyObject* const object = empty_handle(type);
  if (!object || (as_handle(object).value = type.keep(at))) return object;
  Py_DECREF(object);
  return PyErr_NoMemory();
}

PyObject* get_other(const Type& type, const char* at) {
  switch (type.kind) {
    case Kind::Signed:
    case Kind::Str:
    case Kind::Float: return get(type, at);
    case Kind::Unsigned: return PyLong_FromUnsignedLongLong(load_bits(at, type.size));
    case Kind::Bool: return Py_NewRef(*at ? Py_True : Py_False);
    case Kind::Char: return decode(at, 1);
    case Kind::Void: return Py_NewRef(Py_None);
    case Kind::Array: return get_elements(*type.element, at, type.length);
    case Kind::List: return get_elements(*type.element, load<List>(at).first, load<List>(at).count);
    case Kind::Struct:
    case Kind::Tuple: return get_parts(type.cases[0], at);
    case Kind::Plain:
      for (const Case& member : type.cases) {
        if (sign_extend(member.tag, type.size) == sign_extend(load_bits(at, type.size), type.size)) return Py_NewRef(member.object());
      }
      break;
    case Kind::Tagged:
    case Kind::Option: {
      const uint64_t tag = load_bits(at, type.length);
      if (tag >= type.cases.count) break;
      return type.cases[tag].path ? get_parts(type.cases[tag], at) : get_only_part(type.cases[tag], at);
    }
    case Kind::Dict: return get_dict(type, at);
    case Kind::Handle:
    case Kind::Function:
    case Kind::Proto:
    case Kind::Resource: return get_handle(type, at);
  }
  return damaged();
}
