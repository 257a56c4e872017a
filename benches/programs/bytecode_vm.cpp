// Runs a loop on a stack machine: a match on instructions, with pushes and pops.
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int LAPS = 14'000'000;

enum class Code { Push, Load, Store, Add, Mul, Rem, Less, JumpIf, Halt };

struct Op {
  Code code;
  int64_t operand = 0;
};

struct Machine {
  std::vector<int64_t> stack, slots;
  long long steps = 0;

  int64_t pop() {
    int64_t top = stack.back();
    stack.pop_back();
    return top;
  }

  void run(const std::vector<Op>& code) {
    for (size_t next = 0;;) {
      Op op = code[next++];
      steps++;
      switch (op.code) {
        case Code::Push: stack.push_back(op.operand); break;
        case Code::Load: stack.push_back(slots[op.operand]); break;
        case Code::Store: slots[op.operand] = pop(); break;
        case Code::Add: {
          int64_t right = pop();
          stack.push_back(pop() + right);
          break;
        }
        case Code::Mul: {
          int64_t right = pop();
          stack.push_back(pop() * right);
          break;
        }
        case Code::Rem: {
          int64_t right = pop();
          stack.push_back(pop() % right);
          break;
        }
        case Code::Less: {
          int64_t right = pop();
          stack.push_back(pop() < right);
          break;
        }
        case Code::JumpIf:
          if (pop() != 0) next = op.operand;
          break;
        case Code::Halt: return;
      }
    }
  }
};

int main() {
  const std::vector<Op> code = {
      {Code::Load, 1}, {Code::Push, 31}, {Code::Mul}, {Code::Load, 0}, {Code::Add}, {Code::Push, 1'000'003},
      {Code::Rem}, {Code::Store, 1}, {Code::Load, 0}, {Code::Push, 1}, {Code::Add}, {Code::Store, 0},
      {Code::Load, 0}, {Code::Push, LAPS}, {Code::Less}, {Code::JumpIf, 0}, {Code::Halt},
  };
  Machine machine{{}, {0, 1}};
  machine.run(code);
  std::printf("result %lld after %lld steps\n", static_cast<long long>(machine.slots[1]), machine.steps);
}
