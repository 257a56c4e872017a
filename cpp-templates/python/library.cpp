
extern "C" {
void @FREE@(void*);
@SYMBOLS@}

namespace {

extern Type types[@TYPE_COUNT@ + 1];
extern Export exports[@EXPORT_COUNT@ + 1];

[[maybe_unused]] Part parts[] = {
@PARTS@};

[[maybe_unused]] Case cases[] = {
@CASES@};

[[maybe_unused]] Slot slots[] = {
@SLOTS@};

[[maybe_unused]] Method methods[] = {
@METHODS@};

Type types[] = {
@TYPES@};

Export exports[] = {
@EXPORTS@};

const char script[] =
  @SCRIPT@;

Library library{"@NAME@", script, @FREE@, {types, @TYPE_COUNT@}, {exports, @EXPORT_COUNT@}};

}  // namespace

PyMODINIT_FUNC PyInit_@NAME@() { return make_module(); }
