/* The model library, as scenes use it. Looks follow it at once, and are no part of a revision. */
#ifndef SPX_API_LOOKS_H
#define SPX_API_LOOKS_H

#include "assets/standins/look_file.h"
#include "server/api/call.h"

spx_model_finder spx_call_models(const spx_call *call);

#endif
