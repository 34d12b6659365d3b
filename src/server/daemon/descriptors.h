/* Shares the process's file descriptors out, so that clients cannot take those that scenes need. */
#ifndef SPX_DAEMON_DESCRIPTORS_H
#define SPX_DAEMON_DESCRIPTORS_H

#include "server/daemon/options.h"

/* Raises the limit on open files as far as it goes. If that is too low for the options, it lowers
 * the connections and open scenes to fit, and warns. */
void spx_descriptors_share(spx_options *options);

#endif
