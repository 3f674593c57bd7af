// A Windows game that starts the server as its child, and ends at a line of input. Its argument is the command line.
#include <stdio.h>
#include <windows.h>

int main(int count, char **arguments) {
    char command[4000];
    snprintf(command, sizeof command, "%s --exit-with-pid %lu", arguments[count - 1], GetCurrentProcessId());
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) return 1;
    getchar();
    return 0;
}
