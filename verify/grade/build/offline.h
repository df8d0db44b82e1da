/* Takes the network away where no namespace can be made, as in Gradescope's container. */
#ifndef VXSTALL_GRADE_BUILD_OFFLINE_H
#define VXSTALL_GRADE_BUILD_OFFLINE_H

#include "base/error.h"

/* From now on, neither this process nor any that it starts can open a socket. */
bool offline_start(GError **err);

#endif
