#include "result/file_types.h"

#include "result/result.h"

Handle field_type(Container *file, FieldType type) {
    if (type == FIELD_WORD) return text_type(file, WORD_SIZE);
    return type == FIELD_COUNT ? TYPE_UINT64 : TYPE_DOUBLE;
}

Handle counter_sum_type(Container *file) {
    static const Member MEMBERS[] = {{"low", offsetof(StoredSum, sum.low), .type = TYPE_UINT64},
                                     {"high", offsetof(StoredSum, sum.high), .type = TYPE_INT64},
                                     {"squares", offsetof(StoredSum, squares), .type = TYPE_DOUBLE}};
    return struct_type(file, sizeof(StoredSum), MEMBERS, sizeof MEMBERS / sizeof *MEMBERS);
}

Handle seed_range_type(Container *file, bool with_parts) {
    static const Member MEMBERS[] = {{"seed", offsetof(SeedRange, seed), .type = TYPE_UINT64},
                                     {"first", offsetof(SeedRange, photons.first), .type = TYPE_UINT64},
                                     {"end", offsetof(SeedRange, photons.end), .type = TYPE_UINT64},
                                     {"first_part", offsetof(SeedRange, parts.first), .type = TYPE_UINT64},
                                     {"end_part", offsetof(SeedRange, parts.end), .type = TYPE_UINT64}};
    return struct_type(file, sizeof(SeedRange), MEMBERS,
                       sizeof MEMBERS / sizeof *MEMBERS - (with_parts ? 0 : 2));
}
