#include "platform/c_locale.h"

#include <locale.h>
#include <string.h>

#include "core/base/memory.h"

#if defined(_UCRT)
typedef struct saved_locale {
    int scope;
    char name[];
} saved_locale;

spx_locale spx_locale_enter(void) {
    int scope = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    const char *name = setlocale(LC_ALL, NULL);
    saved_locale *saved = spx_alloc(1, sizeof *saved + strlen(name) + 1);
    if (!saved) {
        _configthreadlocale(scope);
        return NULL;
    }
    saved->scope = scope;
    memcpy(saved->name, name, strlen(name) + 1);
    setlocale(LC_ALL, "C");
    return saved;
}

void spx_locale_leave(spx_locale previous) {
    saved_locale *saved = previous;
    if (saved) {
        setlocale(LC_ALL, saved->name);
        _configthreadlocale(saved->scope);
        spx_free(saved);
    }
}

#elif defined(_WIN32)
#include <windows.h>

/* msvcrt.dll has one locale for all threads. If the program has changed that, it is "C" from when
 * the first thread enters until the last one leaves. */
static struct {
    SRWLOCK lock;
    size_t entered;
    char *saved_name; /* NULL if it was "C" already */
} process_locale = {.lock = SRWLOCK_INIT};

static bool save_and_set_c_locale(void) {
    const char *name = setlocale(LC_ALL, NULL);
    if (strcmp(name, "C") == 0) {
        return true;
    }
    process_locale.saved_name = spx_duplicate(name);
    return process_locale.saved_name && setlocale(LC_ALL, "C");
}

spx_locale spx_locale_enter(void) {
    AcquireSRWLockExclusive(&process_locale.lock);
    bool is_set = process_locale.entered > 0 || save_and_set_c_locale();
    process_locale.entered += is_set;
    ReleaseSRWLockExclusive(&process_locale.lock);
    return is_set ? &process_locale : NULL;
}

void spx_locale_leave(spx_locale previous) {
    AcquireSRWLockExclusive(&process_locale.lock);
    if (previous && --process_locale.entered == 0 && process_locale.saved_name) {
        setlocale(LC_ALL, process_locale.saved_name);
        spx_free(process_locale.saved_name);
        process_locale.saved_name = NULL;
    }
    ReleaseSRWLockExclusive(&process_locale.lock);
}

#else
#ifdef __APPLE__
#include <xlocale.h>
#endif

spx_locale spx_locale_enter(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : NULL;
}

void spx_locale_leave(spx_locale previous) {
    if (previous) {
        freelocale(uselocale(previous));
    }
}
#endif
