// A Windows game that starts the server as its child. The first argument says how that is to stop, and the second is its
// command line. A line of input is the moment to stop it.
#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int count, char **arguments) {
    char command[4000];
    snprintf(command, sizeof command, "%s --exit-with-pid %lu", arguments[count - 1], GetCurrentProcessId());
    STARTUPINFOA startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    HANDLE input = startup.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    startup.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    startup.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    AllocConsole();
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, command, NULL, NULL, TRUE, CREATE_NEW_PROCESS_GROUP, NULL, NULL, &startup, &child)) return 3;

    DWORD code = 0, length;
    ReadFile(input, command, 1, &length, NULL);
    if (strcmp(arguments[1], "ctrl-break") == 0) {
        if (!GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, child.dwProcessId)) return 4;
        if (WaitForSingleObject(child.hProcess, 60000) != WAIT_OBJECT_0) return 5;
        GetExitCodeProcess(child.hProcess, &code);
    }
    return code != 0;
}
