#include "profile/addresses.h"

#include "base/alloc.h"

struct code_address *profile_addresses(const struct profile *profile)
{
    struct code_address *addresses = alloc_zeroed(profile->locations.count, sizeof *addresses);
    for (size_t i = 0; i < profile->locations.count; i++)
        addresses[i].module = NONE;
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(profile->database,
                       "SELECT id, module, address FROM locations WHERE module NOT NULL", -1,
                       &statement, NULL);
    while (statement && sqlite3_step(statement) == SQLITE_ROW) {
        uint64_t location = (uint64_t)sqlite3_column_int64(statement, 0);
        uint64_t module = (uint64_t)sqlite3_column_int64(statement, 1);
        if (location < profile->locations.count && module < profile->modules.count &&
            profile->modules.items[module].path)
            addresses[location] = (struct code_address){
                (uint32_t)module, (uint64_t)sqlite3_column_int64(statement, 2)};
    }
    sqlite3_finalize(statement);
    return addresses;
}
