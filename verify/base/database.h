/*
 * An SQLite file that is written in transactions. The first failure is kept, all later statements
 * do nothing, and database_check() or database_commit() reports it.
 */
#ifndef VXSTALL_BASE_DATABASE_H
#define VXSTALL_BASE_DATABASE_H

#include "base/error.h"

#include <sqlite3.h>

struct database;

enum database_access { DATABASE_READ, DATABASE_WRITE };

/*
 * A writer must keep other writers out by a lock of its own, since some shared file systems have
 * none of those that SQLite takes. With a NULL path, the database is in memory.
 */
struct database *database_open(const char *path, enum database_access access, GError **err);

/* What was not committed is undone. */
void database_close(struct database *database);

/*
 * In these, sql is a literal, and types has a letter for each of its parameters: 'i' for an int,
 * 'r' for an int that is stored as NULL if it is 0, 'l' for an int64_t, 't' for a text that may be
 * NULL, and 'b' for a pointer and a size_t.
 */

/* Runs one statement in the open transaction, or in a new one. Returns the id of a new row. */
int database_run(struct database *database, const char *sql, const char *types, ...);
void database_run_script(struct database *database, const char *sql);

/* The rows are to be read to their end with database_next(). */
sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...);
bool database_next(struct database *database, sqlite3_stmt *rows);

/* The first column of a query's last row, to be freed; or NULL. */
char *database_value(struct database *database, const char *sql, const char *types, ...);

/* A copy of a column of the present row, or NULL. */
char *database_text(sqlite3_stmt *rows, int column);

bool database_check(const struct database *database, GError **err);
bool database_commit(struct database *database, GError **err);

#endif
