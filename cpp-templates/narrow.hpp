[[noreturn]] inline void crow_out_of_range(__INT64_TYPE__ value, bool is_signed, int bits, bool to_signed, const char* site);

// One integer as another, which panics if it does not fit.
template <class To, class From>
To crow_narrow(From value, const char* site) {
  constexpr bool is_signed = From(-1) < From(1), to_signed = To(-1) < To(1);
  if (From(To(value)) != value || (To(value) < To(1)) != (value < From(1))) {
    crow_out_of_range(static_cast<__INT64_TYPE__>(value), is_signed, 8 * sizeof(To), to_signed, site);
  }
  return To(value);
}
