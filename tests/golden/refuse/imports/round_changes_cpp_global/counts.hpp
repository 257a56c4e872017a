#include <atomic>
#include <vector>
inline int total;
inline int* cursor = &total;
inline std::vector<int> table;
inline std::atomic<int> shared;
inline thread_local int own;
struct Pair {
  int first, second;
};
