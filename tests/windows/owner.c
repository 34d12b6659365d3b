/* Starts a program as a tool on Windows would, with a pipe of Windows' own as its input. When its
 * own input ends, it closes that pipe or gives the program a console's event, and exits as it does.
 *
 * Usage: owner input|ctrl-c|ctrl-break|close COMMAND_LINE */
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { EXIT_OWN_FAULT = 100 };

/* Windows delivers one by starting a thread at CtrlRoutine. Wine has no window to close. */
static BOOL give_event(HANDLE process, const char *name) {
    ULONG_PTR event = strcmp(name, "ctrl-c") == 0       ? CTRL_C_EVENT
                      : strcmp(name, "ctrl-break") == 0 ? CTRL_BREAK_EVENT
                                                        : CTRL_CLOSE_EVENT;
    void (*routine)(void) =
        (void (*)(void))GetProcAddress(GetModuleHandleA("kernelbase"), "CtrlRoutine");
    return routine && CreateRemoteThread(process, NULL, 0, (LPTHREAD_START_ROUTINE)routine,
                                         (void *)event, 0, NULL);
}

int main(int count, char **words) {
    STARTUPINFOA start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child;
    HANDLE input;
    if (count != 3 || !CreatePipe(&start.hStdInput, &input, NULL, 0) ||
        !SetHandleInformation(start.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) ||
        !CreateProcessA(NULL, words[2], NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        return EXIT_OWN_FAULT;
    }
    DWORD written, status;
    WriteFile(input, "passed over", 11, &written, NULL);
    while (getchar() != EOF) {
    }
    if (!(strcmp(words[1], "input") == 0 ? CloseHandle(input)
                                         : give_event(child.hProcess, words[1]))) {
        TerminateProcess(child.hProcess, EXIT_OWN_FAULT);
    }
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}
