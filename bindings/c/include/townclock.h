// townclock inside a game's own process. A host serves every unary RPC of ScheduleService and WorldService for one
// town, with a server's replies and saves. It starts no thread, and opens no file or socket.
//
// Threads: any function may be called from any thread. Calls on one host take turns, and calls on different hosts run
// side by side. townclock_close must be the last call on its host, with no other still under way.
//
// Stack: give a calling thread 1024 KiB. Only a request with JSON that is nested hundreds deep needs more than 256.
//
// Memory: the library keeps no pointer that it is given. What it returns is the caller's, to be freed by the function
// that is named for it, and not by free(). Text is UTF-8, and ends in a zero byte.

#ifndef TOWNCLOCK_H
#define TOWNCLOCK_H

// Generated from src/lib.rs by `UPDATE_BINDINGS=1 cargo test -p townclock-c`.

#include <stddef.h>
#include <stdint.h>

// One town, and the worlds that are made of it.
typedef struct TownclockHost TownclockHost;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The release, such as "0.2.0". It is not to be freed.
const char *townclock_version(void);

// Opens a pack that `townclock build` wrote. Gives NULL if that is damaged, or of a later release.
//
// `error`, unless it is NULL, gets a sentence that says why, for townclock_free_text; after a success it gets NULL.
//
// `pack` is NULL or has `length` bytes.
TownclockHost *townclock_open(const uint8_t *pack, size_t length, char **error);

// Makes one call in JSON. `method` is such as "townclock.v1.WorldService/Advance".
//
// Gives the reply or the error as HTTP would, for townclock_free_text, and never NULL. `code`, unless it is NULL, gets
// the gRPC code, which is 0 for a reply.
//
// `host` is NULL or open. `method` and `request` are NULL or end in a zero byte.
char *townclock_call_json(TownclockHost *host, const char *method, const char *request, int32_t *code);

// Makes one call in protobuf, as townclock_call_json does in JSON. An error is a `google.rpc.Status`.
//
// Gives `*reply_length` bytes for townclock_free_bytes, which may be none. If `reply_length` is NULL, no call is made,
// and it gives NULL.
//
// `host` is NULL or open. `method` is NULL or ends in a zero byte. `request` is NULL or has `request_length` bytes.
uint8_t *townclock_call(TownclockHost *host,
                        const char *method,
                        const uint8_t *request,
                        size_t request_length,
                        size_t *reply_length,
                        int32_t *code);

// Frees a reply of townclock_call_json, or an error of townclock_open.
//
// `text` is NULL, or is as it was given and has not been freed.
void townclock_free_text(char *text);

// Frees a reply of townclock_call.
//
// `bytes` is NULL, or was given with this length and has not been freed.
void townclock_free_bytes(uint8_t *bytes, size_t length);

// Frees a host with its worlds.
//
// `host` is NULL or open, and no other call uses it from now on.
void townclock_close(TownclockHost *host);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TOWNCLOCK_H */
