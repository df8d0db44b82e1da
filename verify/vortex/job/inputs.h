/*
 * What a result can depend on: every file, unless it is known not to matter. A list of inputs is a
 * table from each file's key to a digest of its contents. The key of a checkout's file is its path
 * there, that of a build folder's file has "@" before it, and any other is absolute.
 */
#ifndef VXSTALL_VORTEX_JOB_INPUTS_H
#define VXSTALL_VORTEX_JOB_INPUTS_H

#include "vortex/job/build.h"

enum scope {
    SCOPE_SOURCES = 1 << 0, /* the checkout, less its tests */
    SCOPE_BUILD = 1 << 1,   /* what configure made of those */
    SCOPE_APPS = 1 << 2     /* the tests in both, and what lies outside them */
};
enum scope input_scope(const char *key);
char *input_path(const struct build *build, const char *key);

/* The key of the source from which configure makes a build folder's file, or NULL. */
char *input_origin(GHashTable *inputs, const char *key);

GHashTable *inputs_of_checkout(const char *source);

/* Those, and what configure made of them. */
GHashTable *inputs_of_build(const struct build *build);

/* Adds an app's folder, the files that it includes, and any that its arguments name. */
void inputs_add_app(GHashTable *inputs, const struct build *build, const char *app,
                    const char *arguments);

/* Whether the inputs of a build or its toolchain stand for a file, so that no app need list it. */
bool inputs_cover(const struct build *build, const char *path);

/* Adds a file under its absolute path, if it is there. */
void inputs_add_file(GHashTable *inputs, const char *path);

/* Names the inputs in a set of scopes. */
char *inputs_digest(GHashTable *inputs, unsigned scopes);

/* Names the variables of our environment that the Makefiles or the sources read. */
char *inputs_environment(GHashTable *inputs, const struct build *build);

/* Whether a file is known to be made by a compiler or a linker. */
bool input_is_compiled(const char *path);

/* Whether a file is, by its name, a program's or a build's own text. */
bool input_is_source(const char *path);

#endif
