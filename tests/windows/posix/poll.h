/* What tests/probe/probe.c needs of POSIX, so that it can drive spinifex.dll. */
#ifndef SPX_TESTS_WINDOWS_POLL_H
#define SPX_TESTS_WINDOWS_POLL_H

#include <stdio.h>
#include <stdlib.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define setenv(name, value, replaces) _putenv_s(name, value)

enum { POLLIN = 1 };

struct pollfd {
    int fd;
    short events, revents;
};

static DWORD WINAPI await_input(void *unused) {
    (void)unused;
    ungetc(getchar(), stdin);
    return 0;
}

/* Only for standard input. */
static int poll(const struct pollfd *input, int count, DWORD timeout_ms) {
    (void)input, (void)count;
    static HANDLE waiter;
    waiter = waiter ? waiter : CreateThread(NULL, 0, await_input, NULL, 0, NULL);
    if (WaitForSingleObject(waiter, timeout_ms) != WAIT_OBJECT_0) {
        return 0;
    }
    CloseHandle(waiter);
    waiter = NULL;
    return 1;
}

#endif
