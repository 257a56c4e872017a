
// What a call holds until it ends: memory, references, buffers, and loans of handles.

struct Call;

// A value in Crow's memory. The GIL guards these fields, and loans guard the value while the GIL is released.
struct Handle {
  PyObject base;
  // Null once it is closed.
  void* value;
  const Type* type;
  size_t readers;
  const Call* writer;
  // The thread that has the next turn, or 0.
  unsigned long waiter;
  // The value is an argument of a callback, and stays Crow's.
  enum Lent : uint8_t { No, ToRead, ToChange } lent;
};

struct Held {
  enum What : uint8_t { Object, Buffer, Value, Read, Write, Taken } what;
  Held* next;
  void* thing;
  // The type of a value, or the copy of a resource from which Crow takes it.
  const void* detail;
};

// The innermost call of this thread that has a loan.
thread_local Call* lending_call;

void end_loan(const Held& loan, bool was_made);

struct Call {
  const Export* callee;
  // The parameter that is being converted, if any.
  const Slot* slot = nullptr;
  // Another thread has this handle, so the call must start again when that is done.
  Handle* busy = nullptr;
  bool was_made = false;
  bool has_loans = false;
  Call* outer;
  Held* held = nullptr;
  char* blocks = nullptr;
  char* next = first_block;
  size_t left = sizeof first_block;
  alignas(16) char first_block[512];

  explicit Call(const Export* called) : callee(called) {}

  CROW_INLINE char* room(size_t size) {
    size = (size + 7) & ~size_t(7);
    if (size > left) return room_in_new_block(size);
    left -= size;
    return (next += size) - size;
  }

  [[gnu::noinline]] char* room_in_new_block(size_t size) {
    constexpr size_t spare = 4000;
    char* const block = static_cast<char*>(malloc(16 + size + spare));
    if (!block) return PyErr_NoMemory(), nullptr;
    store(block, blocks);
    blocks = block;
    next = block + 16 + size;
    left = spare;
    return block + 16;
  }

  char* room_for(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > size_t(PY_SSIZE_T_MAX)) return PyErr_NoMemory(), nullptr;
    return room(total);
  }

  bool hold(Held::What what, void* thing, const void* detail = nullptr) {
    Held* const entry = reinterpret_cast<Held*>(room(sizeof(Held)));
    if (entry) *entry = {what, held, thing, detail}, held = entry;
    return entry;
  }

  // Has a value on Crow's heap dropped at the end.
  void* own(const Type& type, void* value) {
    if (!value) return PyErr_NoMemory(), nullptr;
    return hold(Held::Value, value, &type) ? value : (type.drop(value, nullptr), nullptr);
  }

  bool keep_alive(PyObject* object) { return hold(Held::Object, object) && Py_NewRef(object); }

  CROW_INLINE void end() {
    if (held || blocks || has_loans) let_go();
  }

  [[gnu::noinline]] void let_go() {
    if (has_loans) lending_call = outer;
    for (; held; held = held->next) {
      switch (held->what) {
        case Held::Object: Py_DECREF(static_cast<PyObject*>(held->thing)); break;
        case Held::Buffer: PyBuffer_Release(static_cast<Py_buffer*>(held->thing)); break;
        case Held::Value: static_cast<const Type*>(held->detail)->drop(held->thing, nullptr); break;
        default: end_loan(*held, was_made);
      }
    }
    while (char* const block = blocks) {
      blocks = load<char*>(block);
      free(block);
    }
  }
};

// Raises `exception`, naming the argument that is at fault.
CROW_COLD bool refuse(const Call& call, PyObject* exception, const char* format, ...) {
  va_list values;
  va_start(values, format);
  PyObject* const reason = PyUnicode_FromFormatV(format, values);
  va_end(values);
  if (!reason) return false;
  if (call.slot && !(call.callee && call.callee->owner)) {
    PyErr_Format(exception, "what a callback gave: %U", reason);
  } else if (call.slot) {
    PyErr_Format(exception, "%s() argument '%s': %U", call.callee->definition.ml_name, call.slot->name, reason);
  } else {
    PyErr_SetObject(exception, reason);
  }
  Py_DECREF(reason);
  return false;
}

CROW_COLD bool mismatch(const Call& call, const char* expected, PyObject* value) {
  PyErr_Clear();
  PyObject* const found = PyType_GetQualName(Py_TYPE(value));
  if (found) refuse(call, PyExc_TypeError, "expected %s, not %U", expected, found);
  Py_XDECREF(found);
  return false;
}

// Drops the value, if it is still there. A resource's `drop` may take long, or panic.
bool close_handle(Handle& handle) {
  void* const value = handle.value;
  handle.value = nullptr;
  alignas(8) char failure[sizeof(Failure)];
  const auto drop = [&] { return handle.type->drop(value, failure); };
  return !value || run(handle.type->kind == Kind::Resource ? Gil::AlwaysReleased : Gil::Kept, drop) || raise_failure(failure);
}

// Where nobody could catch a panic.
void discard(Handle& handle) {
  if (handle.type->kind != Kind::Resource) return void(close_handle(handle));
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  if (!close_handle(handle)) PyErr_WriteUnraisable(handle.type->object());
  PyErr_Restore(type, value, traceback);
}

// Threads that wait for a handle sleep until `endings` changes, which it does under the GIL too.
pthread_mutex_t waiting_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t loan_ended = PTHREAD_COND_INITIALIZER;
uint64_t endings;

CROW_COLD void wake_waiters() {
  pthread_mutex_lock(&waiting_mutex);
  ++endings;
  pthread_cond_broadcast(&loan_ended);
  pthread_mutex_unlock(&waiting_mutex);
}

void end_loan(const Held& loan, bool was_made) {
  Handle& handle = *static_cast<Handle*>(loan.thing);
  if (loan.what == Held::Taken && was_made) {
    if (loan.detail) memcpy(handle.value, loan.detail, handle.type->size);
    discard(handle);
  }
  if (loan.what == Held::Read) --handle.readers; else handle.writer = nullptr;
  if (handle.waiter) wake_waiters();
  Py_DECREF(&handle.base);
}

// Waits until no call has the handle, and lets go of it. A signal's handler may end the wait with an exception.
CROW_COLD bool wait_for(Handle& handle) {
  const unsigned long self = PyThread_get_thread_ident();
  bool is_free;
  do {
    if (!handle.waiter) handle.waiter = self;
    is_free = (handle.waiter == self || lending_call) && !handle.readers && !handle.writer;
    if (is_free) break;
    run(Gil::AlwaysReleased, [seen = endings] {
      timespec limit;
      clock_gettime(CLOCK_REALTIME, &limit);
      ++limit.tv_sec;
      pthread_mutex_lock(&waiting_mutex);
      if (endings == seen) pthread_cond_timedwait(&loan_ended, &waiting_mutex, &limit);
      return pthread_mutex_unlock(&waiting_mutex);
    });
  } while (PyErr_CheckSignals() == 0);
  if (handle.waiter == self) handle.waiter = 0, wake_waiters();
  Py_DECREF(&handle.base);
  return is_free;
}

size_t count_reads(const Call& call, const Handle& handle) {
  size_t count = 0;
  for (const Held* held = call.held; held; held = held->next) count += held->what == Held::Read && held->thing == &handle;
  return count;
}

// For a handle that is in use or waited for. If it is another thread's turn, this fails without an exception.
CROW_COLD bool may_share(Call& call, Handle& handle, bool is_exclusive) {
  const size_t own_reads = is_exclusive ? count_reads(call, handle) : 0;
  if (handle.type->kind == Kind::Resource && (handle.writer == &call || own_reads)) {
    return raise_panic("a resource that is changed or taken is given twice");
  }
  // Crow copies a value that it reads while it changes it.
  if (handle.writer == &call) return !is_exclusive || raise_panic("two arguments that are lent for change overlap");
  for (const Call* outer = call.outer; outer; outer = outer->outer) {
    if (handle.writer == outer || (is_exclusive && count_reads(*outer, handle))) {
      return refuse(call, PyExc_RuntimeError, "this %s is in use by a call that has not returned", handle.type->name);
    }
  }
  // One that waits may be waiting for an outer call of this thread.
  const bool must_yield = handle.waiter && !call.outer;
  if (!must_yield && !handle.writer && (!is_exclusive || handle.readers == own_reads)) return true;
  call.busy = reinterpret_cast<Handle*>(Py_NewRef(&handle.base));
  return false;
}

bool borrow(Call& call, Handle& handle, Held::What loan, const char* copy = nullptr) {
  if (handle.lent && (loan == Held::Taken || (loan == Held::Write && handle.lent == Handle::ToRead))) {
    return refuse(call, PyExc_ValueError, "this %s is only lent to the callback", handle.type->name);
  }
  if (!call.has_loans) {
    Call*& innermost = lending_call;
    call.outer = innermost;
    innermost = &call;
    call.has_loans = true;
  }
  const bool is_exclusive = loan != Held::Read;
  const bool is_contended = handle.writer || handle.waiter || (is_exclusive && handle.readers);
  if ((is_contended && !may_share(call, handle, is_exclusive)) || !call.hold(loan, &handle, copy)) return false;
  Py_INCREF(&handle.base);
  if (is_exclusive) handle.writer = &call; else ++handle.readers;
  return true;
}
