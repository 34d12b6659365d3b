/* A stand's scene, to and from a source file. */
#ifndef SPX_TESTS_FUZZ_FUZZ_SCENE_SOURCE_H
#define SPX_TESTS_FUZZ_FUZZ_SCENE_SOURCE_H

#include "fuzz_scene.h"

/* Makes the scene equal to the file, or gives false and fills the problem. */
bool fuzz_scene_load(fuzz_scene *s, fuzz_bytes file, spx_problem *problem);

spx_buffer fuzz_scene_save(const fuzz_scene *s);

/* The scene's file is accepted as a new scene, whose own file is the same. */
void fuzz_scene_check_source(const fuzz_scene *s);

#endif
