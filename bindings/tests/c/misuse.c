// Each mistake of a game's is an error, and leaves the host working. Its argument is a pack.
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "townclock.h"

#define ADVANCE "townclock.v1.WorldService/Advance"

static uint8_t pack[1 << 20];
static TownclockHost *host;

static void expect(TownclockHost *of, const char *method, const char *request, int32_t wanted, const char *words) {
    int32_t code = -1;
    char *reply = townclock_call_json(of, method, request, &code);
    if (code != wanted || !strstr(reply, words)) fprintf(stderr, "wanted %d and %s, got %s\n", wanted, words, reply);
    assert(code == wanted && strstr(reply, words));
    townclock_free_text(reply);
}

static void expect_no_host(const uint8_t *bytes, size_t length, const char *words) {
    char *error = NULL;
    assert(!townclock_open(bytes, length, &error) && strstr(error, words));
    townclock_free_text(error);
    assert(!townclock_open(bytes, length, NULL));
}

static void expect_in_protobuf(const uint8_t *request, size_t length, int32_t wanted) {
    int32_t code = -1;
    size_t reply_length = 0;
    uint8_t *reply = townclock_call(host, ADVANCE, request, length, &reply_length, &code);
    assert(code == wanted && reply[0] == 8 && reply[1] == wanted);
    townclock_free_bytes(reply, reply_length);
}

static void *play(void *unused) {
    for (int turn = 0; turn < 200; turn++) {
        char request[60];
        snprintf(request, sizeof request, "{\"worldId\": \"w\", \"toTime\": %d}", turn * 300);
        expect(host, ADVANCE, request, 0, "contentRevision");
    }
    return unused;
}

static void *send_deep_json(void *unused) {
    static char request[40000];
    for (int depth = 250; depth <= 16000; depth *= 2) {
        int at = sprintf(request, "{\"worldId\": \"w\", \"inputs\": [{\"addItem\": {\"itemJson\": \"{\\\"id\\\": ");
        memset(request + at, '[', (size_t)depth);
        memset(request + at + depth, ']', (size_t)depth);
        strcpy(request + at + 2 * depth, "}\"}}]}");
        expect(host, ADVANCE, request, 0, "INPUT_OUTCOME_REJECTED");
    }
    return unused;
}

int main(int count, char **arguments) {
    assert(count == 2);
    FILE *file = fopen(arguments[1], "rb");
    size_t length = fread(pack, 1, sizeof pack, file);
    fclose(file);

    expect_no_host(NULL, length, "`pack` is NULL");
    expect_no_host(NULL, 0, "cut short");
    expect_no_host(pack, length - 1, "cut short");
    expect_no_host(pack, (size_t)-1, "negative");
    pack[length / 2] ^= 1;
    expect_no_host(pack, length, "corrupt");
    pack[length / 2] ^= 1;
    pack[8] += 1;
    expect_no_host(pack, length, "upgrade townclock");
    pack[8] -= 1;

    char *error = arguments[0];
    host = townclock_open(pack, length, &error);
    assert(host && !error);
    memset(pack, 0, length);
    expect(host, "/townclock.v1.WorldService/CreateWorld", "{\"worldId\": \"w\"}", 0, "npcCount");

    expect(NULL, ADVANCE, "{}", 3, "`host` is NULL");
    expect(host, NULL, "{}", 3, "`method` is NULL");
    expect(host, ADVANCE, NULL, 3, "`request` is NULL");
    expect(host, "Adv\xe2nce", "{}", 3, "`method` is not UTF-8");
    expect(host, ADVANCE, "{\"worldId\": \"Zo\xeb\"}", 3, "JSON_INVALID");
    expect(host, ADVANCE, "{\"worldId\": \"\\u0000\"}", 5, "WORLD_NOT_FOUND");
    expect(host, "townclock.v1.WorldService/Advanse", "{}", 5, "did you mean");
    expect(host, "townclock.v1.WorldService/WatchCommands", "{}", 12, "ReadCommands");
    expect(host, "townclock.v1.ContentService/PutEntity", "{}", 12, "SERVER_REQUIRED");
    townclock_free_text(townclock_call_json(host, ADVANCE, "", NULL));

    expect_in_protobuf(NULL, 0, 5);
    expect_in_protobuf(NULL, 3, 3);
    expect_in_protobuf((const uint8_t *)"\x0a\x01\xff", 3, 3);
    int32_t code = 0;
    assert(!townclock_call(host, ADVANCE, NULL, 0, NULL, &code) && code == 3);

    // The header says how much stack a call needs.
    pthread_t threads[5];
    pthread_attr_t small;
    assert(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, STACK_KIB * 1024));
    for (int at = 0; at < 5; at++) assert(!pthread_create(&threads[at], &small, at ? play : send_deep_json, NULL));
    for (int at = 0; at < 5; at++) assert(!pthread_join(threads[at], NULL));
    expect(host, ADVANCE, "{\"worldId\": \"w\"}", 0, "\"reachedTime\":\"59700\"");

    townclock_free_text(NULL);
    townclock_free_bytes(NULL, 9);
    townclock_close(NULL);
    townclock_close(host);
    printf("townclock %s\n", townclock_version());
    return 0;
}
