module counter

struct Counter {
  total: int
}

func (Counter) add(amount: int) -> void {
  self.total += amount
}
