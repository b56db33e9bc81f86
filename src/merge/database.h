/* Writing profile.db. The first failure is remembered, and later calls then do nothing. */
#ifndef HOOKLINE_MERGE_DATABASE_H
#define HOOKLINE_MERGE_DATABASE_H

#include <sqlite3.h>
#include <stdbool.h>

#include "base/numbering.h"
#include "merge/parcel.h"

struct database {
    sqlite3 *connection;
    struct text_numbering tables;
    ARRAY(sqlite3_stmt *) inserts; /* by table */
    char *problem;
    struct parcel *spool; /* a worker has only this, in which its rows are packed for the leader */
};

/* One column's value. A NULL text or blob, and an absent number, are stored as NULL. */
struct value {
    enum { VALUE_NULL, VALUE_NUMBER, VALUE_TEXT, VALUE_BLOB, VALUE_PACKED, VALUE_REAL } type;
    int64_t number;    /* or a blob's length */
    const void *bytes; /* or a real's double */
};

#define NUMBER(number) ((struct value){VALUE_NUMBER, (int64_t)(number), NULL})
#define NUMBER_IF(present, number)                                                                 \
    ((present) ? NUMBER(number) : (struct value){VALUE_NULL, 0, NULL})
#define TEXT(text) ((struct value){VALUE_TEXT, 0, text})
#define BLOB(bytes, length) ((struct value){VALUE_BLOB, (int64_t)(length), bytes})

/* An array's items, as a zstd frame. */
#define PACKED(array)                                                                              \
    ((struct value){VALUE_PACKED, (int64_t)((array)->count * ARRAY_ITEM_BYTES(array)),             \
                    (array)->items})

#define DATABASE_INSERT(database, table, ...)                                                      \
    database_insert(database, table, (struct value[]){__VA_ARGS__},                                \
                    sizeof((struct value[]){__VA_ARGS__}) / sizeof(struct value))

void database_create(struct database *database, const char *path);

/* Opens a finished draft, to add to it. */
void database_reopen(struct database *database, const char *path);

/* Writes a finished draft with all that `source` has. Returns as database_finish does. */
char *database_copy(sqlite3 *source, const char *path);

void database_execute(struct database *database, const char *statements);
void database_insert(struct database *database, const char *table, const struct value *values,
                     size_t count);

/* Inserts the rows of a spool, which fill the rest of the parcel. */
void database_unspool(struct database *database, struct parcel *parcel);

/* Returns NULL, or what went wrong, which the caller frees. */
char *database_finish(struct database *database);

#endif
