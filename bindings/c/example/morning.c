// A morning of the sample town's smith. Its argument is a pack from `townclock build --demo`.
#include <stdio.h>
#include <stdlib.h>

#include "townclock.h"

static TownclockHost *open_file(const char *path) {
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint8_t *pack = length < 0 ? NULL : malloc((size_t)length + 1);
    if (!pack || fseek(file, 0, SEEK_SET) != 0 || fread(pack, 1, (size_t)length, file) != (size_t)length) {
        perror(path);
        exit(1);
    }
    fclose(file);

    char *error;
    TownclockHost *host = townclock_open(pack, (size_t)length, &error);
    free(pack);
    if (!host) {
        fprintf(stderr, "%s: %s\n", path, error);
        townclock_free_text(error);
        exit(1);
    }
    return host;
}

// A game would hand the reply to its JSON reader.
static void call(TownclockHost *host, const char *method, const char *request) {
    int32_t code;
    char *reply = townclock_call_json(host, method, request, &code);
    printf("%s %s\n", code == 0 ? "ok" : "refused", reply);
    townclock_free_text(reply);
}

int main(int count, char **arguments) {
    TownclockHost *host = open_file(count > 1 ? arguments[1] : "town.pack");
    call(host, "townclock.v1.WorldService/CreateWorld", "{\"worldId\": \"w\", \"time\": 43000}");
    // At noon he is placed, and then told to walk to the tavern, in order 2.
    call(host, "townclock.v1.WorldService/Advance",
         "{\"worldId\": \"w\", \"toTime\": 43200, \"inputs\": [{\"embody\": {\"npcId\": \"brann\"}}]}");
    // The game reports his arrival, and his lunch begins.
    call(host, "townclock.v1.WorldService/Advance",
         "{\"worldId\": \"w\", \"toTime\": 44000, \"inputs\": [{\"report\": {\"npcId\": \"brann\", \"sequence\": 2}}]}");
    townclock_close(host);
    return 0;
}
