
// The class of handles, and the making of the module.

// A map starts empty, and a proto is made of any object with its methods. Only Crow makes the others.
PyObject* new_handle(PyTypeObject* wanted, PyObject* given, PyObject* named) {
  for (const Type& type : library.types) {
    const bool is_proto = type.kind == Kind::Proto;
    if (type.object() != reinterpret_cast<PyObject*>(wanted) || !(type.insert || is_proto)) continue;
    if (Py_SIZE(given) != is_proto || (named && PyDict_Size(named))) {
      return PyErr_Format(PyExc_TypeError, "%s() takes %s", type.name, is_proto ? "one object" : "no arguments");
    }
    Call call(nullptr);
    void* const value = is_proto ? wrap_object(call, type, PyTuple_GetItem(given, 0)) : call.room(type.size);
    PyObject* const made = value ? get_handle(type, is_proto ? value : memset(value, 0, type.size)) : nullptr;
    call.end();
    return made;
  }
  return PyErr_Format(PyExc_TypeError, "only Crow can make an instance of %R", wanted);
}

void free_handle(PyObject* object) {
  PyTypeObject* const type = Py_TYPE(object);
  discard(as_handle(object));
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(object);
  Py_DECREF(type);
}

// Does `work` once no other thread is in the way.
PyObject* with_loan(PyObject* object, Held::What loan, PyObject* (*work)(Handle&)) {
  for (;;) {
    Call call(nullptr);
    PyObject* const result = borrow(call, as_handle(object), loan) ? work(as_handle(object)) : nullptr;
    call.end();
    if (!call.busy || !wait_for(*call.busy)) return result;
  }
}

PyObject* copy_handle(PyObject* object, PyObject*) {
  const Type& type = *as_handle(object).type;
  if (type.kind == Kind::Resource) return PyErr_Format(PyExc_TypeError, "%s is a resource, which cannot be copied", type.name);
  return with_loan(object, Held::Read, [](Handle& handle) { return get_handle(*handle.type, handle.value); });
}

PyObject* close_resource(PyObject* object, PyObject*) {
  if (as_handle(object).type->kind != Kind::Resource) return Py_NewRef(Py_None);
  if (as_handle(object).lent) return PyErr_Format(PyExc_ValueError, "this %s is only lent to the callback", as_handle(object).type->name);
  return with_loan(object, Held::Write, [](Handle& handle) { return close_handle(handle) ? Py_NewRef(Py_None) : nullptr; });
}

PyObject* is_closed(PyObject* object, PyObject*) { return PyBool_FromLong(!as_handle(object).value); }

PyObject* make_handle_class() {
  static PyMethodDef methods[] = {{"__copy__", copy_handle, METH_NOARGS, nullptr},
                                  {"__deepcopy__", copy_handle, METH_O, nullptr},
                                  {"_close", close_resource, METH_NOARGS, nullptr},
                                  {"_is_closed", is_closed, METH_NOARGS, nullptr},
                                  {nullptr, nullptr, 0, nullptr}};
  static PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(new_handle)},
                                {Py_tp_dealloc, reinterpret_cast<void*>(free_handle)},
                                {Py_tp_methods, methods},
                                {0, nullptr}};
  static PyType_Spec spec{"crow.Handle", sizeof(Handle), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  return PyType_FromSpec(&spec);
}

// The stable ABI does not say where an instance keeps a slot, so this stores a mark in each and looks for it.
CROW_COLD bool locate_fields(const Case& variant) {
  PyObject* const sample = PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(variant.object()), 0);
  bool is_found = sample;
  for (const Part& part : variant.parts) {
    if (!(is_found = is_found && PyObject_SetAttrString(sample, part.name, Py_Ellipsis) == 0)) break;
    for (part.slot() = sizeof(PyObject); field_of(sample, part) != Py_Ellipsis;) part.slot() += sizeof(PyObject*);
    is_found = PyObject_SetAttrString(sample, part.name, nullptr) == 0;
  }
  Py_XDECREF(sample);
  return is_found;
}

CROW_COLD bool add_export(const Export& callee, PyObject* owner, PyObject* module) {
  PyMethodDef* const definition = const_cast<PyMethodDef*>(&callee.definition);
  PyObject* function;
  if (callee.role >= Role::Method) {
    function = PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(owner), definition);
  } else {
    PyObject* const name = PyModule_GetNameObject(module);
    function = name ? PyCFunction_NewEx(definition, module, name) : nullptr;
    Py_XDECREF(name);
  }
  if (callee.role == Role::Property) function = PyObject_CallFunction(reinterpret_cast<PyObject*>(&PyProperty_Type), "N", function);
  const bool is_added = function && PyObject_SetAttrString(owner, callee.definition.ml_name, function) == 0;
  Py_XDECREF(function);
  return is_added;
}

// Runs the script, and ties the tables to the classes that it has made. They last as long as the process.
CROW_COLD bool fill(PyObject* module, PyObject* globals) {
  PyObject* const code = Py_CompileString(library.script, "<crow>", Py_file_input);
  PyObject* const ran = code ? PyEval_EvalCode(code, globals, globals) : nullptr;
  Py_XDECREF(code);
  if (!ran) return false;
  Py_DECREF(ran);
  const auto find = [&](const char* path) { return PyObject_CallFunction(PyDict_GetItemString(globals, "find"), "s", path); };
  if (!(library.error = find("CrowError")) || !(library.panic = find("CrowPanic"))) return false;
  for (const Type& type : library.types) {
    if (type.kind >= Kind::Handle && !(type.object() = find(type.name))) return false;
    for (const Case& variant : type.cases) {
      if (variant.path && (!(variant.object() = find(variant.path)) || (variant.parts.count && !locate_fields(variant)))) return false;
    }
  }
  for (const Export& callee : library.exports) {
    if (!callee.owner) continue;
    PyObject* const owner = find(callee.owner);
    const bool is_added = owner && add_export(callee, owner, module);
    Py_XDECREF(owner);
    if (!is_added) return false;
  }
  return true;
}

CROW_COLD PyObject* make_module() {
  // A library has one set of globals, so it has one module too.
  if (library.module) return Py_NewRef(library.module);
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, library.name, nullptr, -1, nullptr, nullptr, nullptr, nullptr, nullptr};
  PyObject* module = PyModule_Create(&definition);
  if (!module) return nullptr;
  PyObject* const globals = Py_BuildValue("{sOsNsOsN}", "module", module, "Handle", make_handle_class(), "__builtins__",
                                          PyEval_GetBuiltins(), "__name__", PyModule_GetNameObject(module));
  if (!globals || !fill(module, globals)) Py_CLEAR(module);
  Py_XDECREF(globals);
  return library.module = Py_XNewRef(module);
}

template <const Export* table, size_t index>
PyObject* entry(PyObject* self, PyObject* const* given, Py_ssize_t count, PyObject* names) {
  return enter(self, given, count, names, table[index]);
}

#define CROW_ENTRY(index) \
  reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry<exports, index>)), METH_FASTCALL | METH_KEYWORDS

}  // namespace
