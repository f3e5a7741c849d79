/* Finds a telnet-trans server by mDNS over IPv4. It does not depend on the client library.
 *
 * Use an unconnected UDP socket on any port but 5353. Servers then answer it directly, and the
 * device need not join a multicast group. Anyone on the network can answer, under any name.
 */
#ifndef TT_MDNS_H
#define TT_MDNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TT_MDNS_GROUP "224.0.0.251"
#define TT_MDNS_PORT 5353
#define TT_MDNS_DEFAULT_TIMEOUT_MS 3000UL
#define TT_MDNS_MIN_BUFFER 256
#define TT_MDNS_BUFFER 1472 /* Holds any answer. A smaller one misses those that it cuts. */

/* The numbers are fixed. */
typedef enum {
    TT_MDNS_FOUND = 0,
    TT_MDNS_AGAIN = 1,    /* Keep polling. */
    TT_MDNS_FALLBACK = 2, /* No server answered; the result is the configured address. */
    TT_MDNS_NOT_FOUND = -1,
    TT_MDNS_ERR_ARGUMENT = -2
} tt_mdns_status;

typedef struct {
    uint8_t address[4]; /* 192.168.1.9 is {192, 168, 1, 9}. */
    uint16_t port;
    bool needs_key;
} tt_mdns_server;

/* Zero what you do not set. The strings must outlive the search. */
typedef struct {
    /* Sends one datagram to TT_MDNS_GROUP, TT_MDNS_PORT. It is repeated, so a failure is silent. */
    void (*send)(void *context, const uint8_t *data, size_t size);
    /* Returns the length of one datagram, cut to size, or 0 or less if there is none. It should
     * set sender, which picks the reachable address of a server that has several. */
    int (*receive)(void *context, uint8_t *data, size_t size, uint8_t sender[4]);
    uint32_t (*now_ms)(void *context);
    void *context;

    uint8_t *buffer;
    size_t buffer_size;

    const char *instance;    /* Accept only this instance name. NULL: any. */
    const char *source;      /* With target: a pair that it must have. NULL, "auto": any. */
    const char *target;      /* NULL: any pair. */
    tt_mdns_server fallback; /* Port 0: none. */
    uint32_t timeout_ms;     /* 0: TT_MDNS_DEFAULT_TIMEOUT_MS. */
} tt_mdns_config;

/* Every member is private. */
typedef struct {
    tt_mdns_config config;
    tt_mdns_server best;
    uint8_t best_match;
    uint16_t query_id;
    uint32_t started_ms, next_query_ms;
} tt_mdns;

/* Copies the configuration and does no I/O. Returns TT_MDNS_AGAIN or TT_MDNS_ERR_ARGUMENT. */
tt_mdns_status tt_mdns_start(tt_mdns *search, const tt_mdns_config *config);

/* Calls send and receive at most once each. Sets the server for TT_MDNS_FOUND and
 * TT_MDNS_FALLBACK. A server that lists the pair ends the search at once. When the time is up,
 * the next best will do: a related code (zh for zh-CN), a way through English, a list cut short. */
tt_mdns_status tt_mdns_poll(tt_mdns *search, tt_mdns_server *server);

#ifdef __cplusplus
}
#endif
#endif
