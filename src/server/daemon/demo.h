/* The scene that --demo makes. */
#ifndef SPX_DAEMON_DEMO_H
#define SPX_DAEMON_DEMO_H

#include "server/service/service.h"

#define SPX_DEMO_SCENE "demo"

/* Leaves a scene of that name as it is, if there is one. */
spx_err spx_demo_make(spx_service *service, spx_problem *problem);

#endif
