// Answers each line "METHOD REQUEST" with "CODE REPLY": as JSON, or with a second argument as protobuf in hexadecimal.
#include <stdio.h>
#include <string.h>

#include "townclock.h"

static char line[1 << 24];
static uint8_t bytes[1 << 23];

static int digit(char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; }

static void call_in_protobuf(TownclockHost *host, const char *method, const char *hex) {
    size_t length = strlen(hex) / 2, reply_length;
    for (size_t at = 0; at < length; at++) bytes[at] = (uint8_t)(digit(hex[2 * at]) * 16 + digit(hex[2 * at + 1]));
    int32_t code;
    uint8_t *reply = townclock_call(host, method, bytes, length, &reply_length, &code);
    printf("%d ", code);
    for (size_t at = 0; at < reply_length; at++) printf("%02x", reply[at]);
    townclock_free_bytes(reply, reply_length);
}

int main(int count, char **arguments) {
    FILE *pack = fopen(arguments[1], "rb");
    TownclockHost *host = townclock_open(bytes, fread(bytes, 1, sizeof bytes, pack), NULL);
    fclose(pack);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = 0;
        char *request = strchr(line, ' ');
        *request++ = 0;
        if (count > 2) {
            call_in_protobuf(host, line, request);
        } else {
            int32_t code;
            char *reply = townclock_call_json(host, line, request, &code);
            printf("%d %s", code, reply);
            townclock_free_text(reply);
        }
        printf("\n");
        fflush(stdout);
    }
    townclock_close(host);
    return 0;
}
