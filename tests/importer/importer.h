/* Models of the course systems' importers. A table is an array of rows, the header first. */
#ifndef VXSTALL_TESTS_IMPORTER_H
#define VXSTALL_TESTS_IMPORTER_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Returns false if the system would refuse the file. */
typedef bool importer(const GPtrArray *course, const GPtrArray *file, char **words);
importer import_canvas, import_moodle, import_blackboard, import_brightspace;

char *normal(const char *cell);
char **find_row(const GPtrArray *table, guint column, const char *value);
int find_column(const GPtrArray *table, const char *heading);
const char *cell_of(char **row, int column);

#endif
