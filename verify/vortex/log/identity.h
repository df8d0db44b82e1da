/* Works out a run's driver, app, cores and settings. */
#ifndef VXSTALL_VORTEX_LOG_IDENTITY_H
#define VXSTALL_VORTEX_LOG_IDENTITY_H

#include "vortex/log/run.h"

/* Each takes the text after the line's keyword. A contradiction becomes FAULT_IDENTITY. */
void identity_read_configs(struct run *run, const char *defines, long line); /* "CONFIGS=" */
void identity_read_command(struct run *run, const char *command, long line); /* "Running: " */

/*
 * These take the app's command line, and the text after "CONFIGS: ". They also give the settings,
 * unless launched says that the launcher's own lines have given them.
 */
void identity_read_start(struct run *run, const char *command, bool launched, long line);
void identity_read_device(struct run *run, const char *text, bool launched, long line);

/* Fills what the log left open from its report, and then from the file's name. */
void identity_complete(struct run *run);

#endif
