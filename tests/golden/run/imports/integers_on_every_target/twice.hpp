inline void twice(long& n) { n *= 2; }
