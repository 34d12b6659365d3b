/* Linked into a test's program, it stands in front of malloc for our code and for every library's.
 * The sanitizer's heap, or else glibc's, serves whatever it lets through. */
#ifndef SPX_TESTS_FAULTS_HEAP_GATE_H
#define SPX_TESTS_FAULTS_HEAP_GATE_H

#include <stdbool.h>

/* Says whether an allocation is to fail, on any thread. Set it from a constructor. */
extern bool (*heap_refuses)(const void *caller, bool is_resize);

#endif
