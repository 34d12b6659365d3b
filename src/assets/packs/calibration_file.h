/* A pack's calibrations, which spare a game some tenths of a second for each biome. */
#ifndef SPX_PACKS_CALIBRATION_FILE_H
#define SPX_PACKS_CALIBRATION_FILE_H

#include "core/world/calibrations.h"

/* Of each biome of the plan, once. */
void spx_calibration_file_write(const spx_plan *plan, spx_buffer *out);

spx_err spx_calibration_file_read(const uint8_t *data, size_t size, spx_calibrations *out,
                                  spx_problem *problem);

#endif
