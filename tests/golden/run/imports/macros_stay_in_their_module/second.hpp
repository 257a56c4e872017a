#ifndef CONFIG_H
#define CONFIG_H
#define LIMIT 20
enum class Mode { None, Some };
struct Basket {
  int total() const { return LIMIT; }
};
#define SCALED(n) ((n) * LIMIT)
#endif
