/* A stand's scene, to and from a source file. */
#ifndef SPX_TESTS_FUZZ_STAND_SOURCE_H
#define SPX_TESTS_FUZZ_STAND_SOURCE_H

#include "fuzz_scene.h"

/* Makes the scene equal to the file, or gives false and fills the problem. */
bool stand_load(stand *s, fuzz_bytes file, spx_problem *problem);

spx_buffer stand_save(const stand *s);

/* The scene's file is accepted as a new scene, whose own file is the same. */
void stand_check_source(const stand *s);

#endif
