// Says what a panic's list of callers shows for a function.
#if (defined(__linux__) || defined(__MINGW64__)) && !defined(__OPTIMIZE__)
#define CROW_LISTS_CALLERS
struct crow_label {
  void (*function)();
  const char* text;
};
#define CROW_LABEL(function, text) CROW_LABEL_NUMBERED(function, text, __COUNTER__)
#define CROW_LABEL_NUMBERED(function, text, number) CROW_LABEL_NAMED(function, text, number)
#define CROW_LABEL_NAMED(function, text, number)                                                               \
  __attribute__((used, section("crow_fns"), aligned(sizeof(void*)))) static ::crow_label crow_label_##number = { \
      reinterpret_cast<void (*)()>(function), text};
#else
#define CROW_LABEL(function, text)
#endif
