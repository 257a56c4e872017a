// One struct for each way in which a calling convention passes them.
#include <stdbool.h>
#include <stdint.h>

typedef struct { float x, y; } Vec2;
typedef struct { uint8_t r, g, b; } Colour;
typedef struct { double weight; int32_t count; bool is_set; } Mixed;
typedef struct { Vec2 corners[3]; int64_t id; const char* name; } Large;

Vec2 add(Vec2 a, Vec2 b) { return (Vec2){a.x + b.x, a.y + b.y}; }
Colour inverted(Colour c) { return (Colour){255 - c.r, 255 - c.g, 255 - c.b}; }

// The registers run out on the way.
Mixed total(int8_t a, int b, int c, int d, Mixed first, Mixed second, Mixed third) {
  return (Mixed){first.weight + second.weight + third.weight, a + b + c + d + third.count, second.is_set};
}

Large turned(Large shape) {
  shape.corners[0] = shape.corners[2];
  shape.id += 1;
  return shape;
}

Vec2 apply(Vec2 (*f)(Vec2, Vec2)) { return f((Vec2){1, 2}, (Vec2){3, 5}); }

Large grown(Large shape, Mixed by);
Colour twice(Colour (*f)(Colour), Colour c);
int64_t through_crow(void) { return grown((Large){.id = 40}, (Mixed){.count = 2}).id + twice(inverted, (Colour){1, 2, 3}).b; }
