#include "base/database.h"

#include <fcntl.h>
#include <unistd.h>

#define WAIT_MS 60000 /* for someone who is querying the file */

struct database {
    char *path;
    sqlite3 *handle;
    GHashTable *statements; /* by the address of their text */
    char *failure;
};

static void note_failure(struct database *database, int status)
{
    bool failed = status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE;
    if (failed && !database->failure)
        database->failure = g_strdup(sqlite3_errmsg(database->handle));
}

static bool can_be_locked(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    int descriptor = open(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool supported = fcntl(descriptor, F_GETLK, &(struct flock){.l_type = F_RDLCK}) == 0;
    close(descriptor);
    return supported;
}

static void finalise(void *statement)
{
    sqlite3_finalize(statement);
}

/* SQLite's default, a rollback journal, is kept: its write-ahead log needs shared memory. */
struct database *database_open(const char *path, enum database_access access, GError **err)
{
    struct database *database = g_new0(struct database, 1);
    database->path = g_strdup(path ? path : ":memory:");
    database->statements = g_hash_table_new_full(NULL, NULL, NULL, finalise);
    int flags = access == DATABASE_WRITE ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
                                         : SQLITE_OPEN_READONLY;
    bool lockable = !path || can_be_locked(path);
    const char *locking = lockable ? "unix" : "unix-none";
    note_failure(database, sqlite3_open_v2(database->path, &database->handle, flags, locking));
    if (!database_check(database, err)) {
        database_close(database);
        return NULL;
    }
    sqlite3_busy_timeout(database->handle, WAIT_MS);
    return database;
}

void database_close(struct database *database)
{
    g_hash_table_unref(database->statements);
    sqlite3_close(database->handle);
    g_free(database->path);
    g_free(database->failure);
    g_free(database);
}

static void execute(struct database *database, const char *sql)
{
    if (!database->failure)
        note_failure(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
}

static void begin(struct database *database)
{
    if (sqlite3_get_autocommit(database->handle))
        execute(database, "BEGIN IMMEDIATE");
}

static sqlite3_stmt *prepare(struct database *database, const char *sql, const char *types,
                             va_list values)
{
    sqlite3_stmt *statement = g_hash_table_lookup(database->statements, sql);
    if (!statement && !database->failure) {
        note_failure(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL));
        g_hash_table_insert(database->statements, (void *)sql, statement);
    }
    if (database->failure)
        return NULL;
    sqlite3_clear_bindings(statement);
    for (int i = 0; types[i]; i++) {
        char type = types[i];
        int parameter = i + 1;
        int status = SQLITE_OK;
        if (type == 't') {
            const char *text = va_arg(values, const char *);
            status = sqlite3_bind_text(statement, parameter, text, -1, SQLITE_STATIC);
        } else if (type == 'b') {
            const void *bytes = va_arg(values, const void *);
            size_t size = va_arg(values, size_t);
            status = sqlite3_bind_blob64(statement, parameter, bytes, size, SQLITE_STATIC);
        } else {
            int64_t number = type == 'l' ? va_arg(values, int64_t) : va_arg(values, int);
            bool stays_null = type == 'r' && number == 0;
            if (!stays_null)
                status = sqlite3_bind_int64(statement, parameter, number);
        }
        note_failure(database, status);
    }
    return statement;
}

bool database_next(struct database *database, sqlite3_stmt *rows)
{
    int status = SQLITE_DONE;
    if (!database->failure)
        status = sqlite3_step(rows);
    note_failure(database, status);
    if (status != SQLITE_ROW)
        sqlite3_reset(rows);
    return status == SQLITE_ROW;
}

int database_run(struct database *database, const char *sql, const char *types, ...)
{
    begin(database);
    va_list values;
    va_start(values, types);
    database_next(database, prepare(database, sql, types, values));
    va_end(values);
    return (int)sqlite3_last_insert_rowid(database->handle);
}

void database_run_script(struct database *database, const char *sql)
{
    begin(database);
    execute(database, sql);
}

sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *rows = prepare(database, sql, types, values);
    va_end(values);
    return rows;
}

char *database_value(struct database *database, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *rows = prepare(database, sql, types, values);
    va_end(values);
    char *value = NULL;
    while (database_next(database, rows)) {
        g_free(value);
        value = database_text(rows, 0);
    }
    return value;
}

char *database_text(sqlite3_stmt *rows, int column)
{
    return g_strdup((const char *)sqlite3_column_text(rows, column));
}

bool database_check(const struct database *database, GError **err)
{
    if (database->failure)
        return FAIL(err, "%s: %s", database->path, database->failure);
    return true;
}

bool database_commit(struct database *database, GError **err)
{
    if (!sqlite3_get_autocommit(database->handle))
        execute(database, "COMMIT");
    return database_check(database, err);
}
