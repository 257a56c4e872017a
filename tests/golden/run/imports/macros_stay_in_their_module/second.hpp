#ifndef CONFIG_H
#define CONFIG_H
#define LIMIT 20
#  undef KEPT
enum class Mode { None, Some };
struct Basket {
  int total() const { return LIMIT; }
};
#define SCALED(n) ((n) * LIMIT)
#endif
