#include <stddef.h>
#include <stdint.h>

struct Record { char tag; int64_t amount; long count; size_t length; };

static inline int64_t total(const struct Record* record) { return record->amount + record->count + (int64_t)record->length; }
static inline size_t record_size(void) { return sizeof(struct Record); }
