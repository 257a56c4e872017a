#ifndef CONFIG_H
#define CONFIG_H
#define None 0
#define LIMIT 10
#define DOUBLE_LIMIT (2 * LIMIT)
#define total broken
#define KEPT 7
#define RESET(p) do { (p)->count = 0; } while (0)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
struct counter { int count; };
#endif
