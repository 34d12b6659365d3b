/* Locks, as the program supplies them. The core has none of its own. */
#ifndef SPX_BASE_LOCKING_H
#define SPX_BASE_LOCKING_H

/* Each lock has one condition to wait for. */
typedef struct spx_locking {
    void *(*create)(void); /* NULL when memory is short */
    void (*destroy)(void *lock);
    void (*lock)(void *lock);
    void (*unlock)(void *lock);
    void (*wait)(void *lock); /* with it held, until woken, or for no reason */
    void (*wake_all)(void *lock);
} spx_locking;

#endif
