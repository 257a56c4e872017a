
extern "C" {
void @FREE@(void*);
@SYMBOLS@}

namespace {

extern const Type types[@TYPE_COUNT@ + 1];
extern const Export exports[@EXPORT_COUNT@ + 1];

[[maybe_unused]] const Part parts[] = {
@PARTS@};

[[maybe_unused]] const Case cases[] = {
@CASES@};

[[maybe_unused]] const Slot slots[] = {
@SLOTS@};

[[maybe_unused]] const Method methods[] = {
@METHODS@};

const Type types[] = {
@TYPES@};

const Export exports[] = {
@EXPORTS@};

size_t part_slots[sizeof parts / sizeof *parts];
PyObject* case_objects[sizeof cases / sizeof *cases];
PyObject* type_objects[sizeof types / sizeof *types];

size_t& Part::slot() const { return part_slots[this - parts]; }
PyObject*& Case::object() const { return case_objects[this - cases]; }
PyObject*& Type::object() const { return type_objects[this - types]; }

const char script[] =
  @SCRIPT@;

Library library{"@NAME@", script, @FREE@, {types, @TYPE_COUNT@}, {exports, @EXPORT_COUNT@}};

}  // namespace

PyMODINIT_FUNC PyInit_@NAME@() { return make_module(); }
