#include "merge/sql_schema.h"

#include <string.h>

#include "base/alloc.h"

#define SPREAD "min_s REAL,mean_s REAL,max_s REAL,slowest_rank INT"
#define PLACE "function TEXT,file TEXT,line INT,region TEXT"
#define MPI_AMOUNTS "calls INT,bytes INT,time_s REAL"
#define IO_AMOUNTS                                                                                 \
    "calls INT,read_bytes INT,written_bytes INT,time_s REAL,opens INT,reads INT,writes INT,"       \
    "syncs INT,small_calls INT,ranks INT,folded INT"
#define EVENTS "self_events INT,total_events INT"
#define BY_RANK "id INT,rank INT,self_s REAL,total_s REAL,calls INT"

/* Users' queries rest on the views: add columns at the end, and rename none. */
static const struct table {
    const char *name;
    const char *columns;
    const char *view; /* NULL for the whole table */
} tables[] = {
    {"run",
     "program TEXT,command TEXT,started TEXT,rate_hz INT,exit_code INT,signal INT,ranks INT,"
     "expected_ranks INT,threads INT,wall_s REAL,measured_s REAL,user_s REAL,system_s REAL,"
     "off_cpu_s REAL,sampled_s REAL,samples INT,complete_stacks REAL,load_balance REAL,"
     "communication_efficiency REAL,parallel_efficiency REAL,imported_from TEXT,event TEXT,"
     "events INT",
     NULL},
    {"notes", "kind TEXT,loud INT,text TEXT", NULL},
    {"left_out", "name TEXT,kept_rows INT,left_out_rows INT", NULL},
    {"ranks",
     "rank INT,node TEXT,pid INT,program TEXT,threads INT,wall_s REAL,user_s REAL,system_s REAL,"
     "off_cpu_s REAL,sampled_s REAL,samples INT,peak_resident_bytes INT,exit_code INT,ending TEXT,"
     "mpi_s REAL",
     NULL},
    {"functions",
     "id INTEGER PRIMARY KEY,name TEXT,self_s REAL,total_s REAL,calls INT,calls_exact INT,"
     "share REAL,user_s REAL,system_s REAL,off_cpu_s REAL,total_off_cpu_s REAL,samples INT," SPREAD
     ",module TEXT,file TEXT,line INT,by_rank INT," EVENTS
     ",min_events INT,mean_events INT,max_events INT",
     NULL},
    {"functions_by_rank", BY_RANK "," EVENTS,
     "SELECT id, name, rank, r.self_s, r.total_s, r.calls, r.self_events, r.total_events"
     " FROM rows_functions_by_rank r JOIN rows_functions USING(id)"},
    {"regions",
     "id INTEGER PRIMARY KEY,name TEXT,self_s REAL,total_s REAL,calls INT," SPREAD
     ",total_min_s REAL,total_mean_s REAL,total_max_s REAL,missing_ends INT,stray_ends INT,"
     "open_at_end INT,by_rank INT,timed_share REAL,self_estimated INT",
     NULL},
    {"regions_by_rank", BY_RANK,
     "SELECT id, name, rank, r.self_s, r.total_s, r.calls"
     " FROM rows_regions_by_rank r JOIN rows_regions USING(id)"},
    {"tree",
     "id INTEGER PRIMARY KEY,parent INT,depth INT,kind TEXT,name TEXT,total_s REAL,self_s REAL,"
     "calls INT,cpu_s REAL,total_off_cpu_s REAL,measured_s REAL,measured_self_s REAL," EVENTS,
     NULL},
    {"lines",
     "file TEXT,line INT,function TEXT,self_s REAL,total_s REAL,share REAL,system_s REAL,"
     "total_off_cpu_s REAL," EVENTS,
     NULL},
    {"mpi_calls",
     "id INTEGER PRIMARY KEY,name TEXT," MPI_AMOUNTS ",wait_s REAL," SPREAD ",by_rank INT", NULL},
    {"mpi_calls_by_rank", "id INT,rank INT," MPI_AMOUNTS,
     "SELECT id, name, rank, r.calls, r.bytes, r.time_s"
     " FROM rows_mpi_calls_by_rank r JOIN rows_mpi_calls USING(id)"},
    {"mpi_sites", "name TEXT," PLACE "," MPI_AMOUNTS ",wait_s REAL", NULL},
    {"waits",
     "kind TEXT,reason TEXT,rank INT,thread INT,for_rank INT,for_thread INT,through_rank INT,"
     "call TEXT," PLACE ",wait_s REAL,share REAL,meanwhile TEXT,meanwhile_caller TEXT,"
     "meanwhile_call TEXT,meanwhile_share REAL",
     NULL},
    {"wait_sites", "kind TEXT,reason TEXT,call TEXT," PLACE ",wait_s REAL",
     "SELECT kind, reason, call, function, file, line, region, sum(wait_s) AS wait_s"
     " FROM rows_wait_sites WHERE wait_s > 0 GROUP BY 1, 2, 3, 4, 5, 6, 7"},
    {"memory", "kind TEXT," PLACE ",bytes INT,count INT,estimated INT,mapped INT", NULL},
    {"faults", PLACE ",count INT,system_s REAL,repeated INT,repeated_s REAL,release_s REAL", NULL},
    {"io_files", "path TEXT," IO_AMOUNTS, NULL},
    {"io_sites", "path TEXT," PLACE "," IO_AMOUNTS, NULL},
    {"counters", "kind TEXT,name TEXT,counter TEXT,self NUMERIC,total NUMERIC,scaled INT", NULL},
};

/* A stored path would repeat the names of all callers in each row. */
static const char call_paths[] =
    "CREATE INDEX rows_tree_by_parent ON rows_tree(parent);"
    "CREATE VIEW report_call_paths AS WITH RECURSIVE paths(id, path) AS ("
    "SELECT id, name FROM rows_tree WHERE parent IS NULL UNION ALL"
    " SELECT t.id, path || ' > ' || name FROM paths JOIN rows_tree t ON parent = paths.id)"
    " SELECT path, rows_tree.* FROM paths JOIN rows_tree USING(id)";

void sql_schema_create(struct database *database)
{
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        char *whole = alloc_format("SELECT * FROM rows_%s", table->name);
        char *statements =
            alloc_format("CREATE TABLE rows_%s(%s); CREATE VIEW report_%s AS %s", table->name,
                         table->columns, table->name, table->view ? table->view : whole);
        database_execute(database, statements);
        free(statements);
        free(whole);
    }
    database_execute(database, call_paths);
}

static struct value value_of(const json_t *cell, double *real)
{
    *real = json_real_value(cell);
    return json_is_real(cell)      ? (struct value){VALUE_REAL, 0, real}
           : json_is_string(cell)  ? TEXT(json_string_value(cell))
           : json_is_boolean(cell) ? NUMBER(json_is_true(cell))
                                   : NUMBER_IF(json_is_integer(cell), json_integer_value(cell));
}

static void insert_rows(struct database *database, const struct table *table, const json_t *rows)
{
    char *table_name = alloc_format("rows_%s", table->name), *columns = alloc_text(table->columns);
    ARRAY(const char *) keys = {0};
    for (char *rest = columns, *column; (column = strsep(&rest, ","));)
        ARRAY_PUSH(&keys, strsep(&column, " "));
    struct value *values = alloc_zeroed(keys.count, sizeof *values);
    double *reals = alloc_zeroed(keys.count, sizeof *reals);
    JSON_EACH (row, rows) {
        for (size_t i = 0; i < keys.count; i++)
            values[i] = value_of(json_object_get(row, keys.items[i]), &reals[i]);
        database_insert(database, table_name, values, keys.count);
    }
    void *allocations[] = {reals, values, keys.items, columns, table_name};
    for (size_t i = 0; i < COUNT_OF(allocations); i++)
        free(allocations[i]);
}

void sql_schema_insert(struct database *database, const char *name, const json_t *rows)
{
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++)
        if (strcmp(table->name, name) == 0)
            insert_rows(database, table, rows);
}

void sql_schema_note_left_out(struct database *database, const char *name, size_t kept_rows,
                              size_t left_out_rows)
{
    char *view = alloc_format("report_%s", name);
    DATABASE_INSERT(database, "rows_left_out", TEXT(view), NUMBER(kept_rows),
                    NUMBER(left_out_rows));
    free(view);
}
