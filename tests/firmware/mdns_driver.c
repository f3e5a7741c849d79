/* Runs the resolver on packets from standard input, one in hex on each line, with no network.
 *
 *   mdns_driver INSTANCE SOURCE TARGET FALLBACK_PORT     ("-" is none)
 *
 * Every packet comes from 10.0.0.9. It prints each query, and then the result.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tt_mdns.h"

static uint32_t clock_ms = UINT32_MAX - 500, elapsed_ms;

static void print_query(void *context, const uint8_t *data, size_t size)
{
    (void)context;
    for (size_t at = 0; at < size; at++) {
        printf("%02x", data[at]);
    }
    putchar('\n');
}

static int read_packet(void *context, uint8_t *data, size_t size, uint8_t sender[4])
{
    static char line[20000];
    size_t length = 0;
    (void)context;
    elapsed_ms += 10;
    if (fgets(line, sizeof line, stdin) != NULL) {
        while (length < size && sscanf(line + 2 * length, "%2hhx", data + length) == 1) {
            length++;
        }
    }
    memcpy(sender, (uint8_t[]){10, 0, 0, 9}, 4);
    return (int)length;
}

static uint32_t now_ms(void *context)
{
    (void)context;
    return clock_ms + elapsed_ms;
}

static const char *optional(const char *word)
{
    return strcmp(word, "-") == 0 ? NULL : word;
}

int main(int count, char **words)
{
    uint8_t buffer[TT_MDNS_BUFFER];
    tt_mdns search;
    tt_mdns_server server;
    tt_mdns_config config = {
        .send = print_query,
        .receive = read_packet,
        .now_ms = now_ms,
        .buffer = buffer,
        .buffer_size = sizeof buffer,
        .instance = optional(words[1]),
        .source = optional(words[2]),
        .target = optional(words[3]),
        .fallback = {.address = {10, 9, 9, 9}, .port = (uint16_t)atoi(words[count - 1])},
    };
    tt_mdns_status status = tt_mdns_start(&search, &config);
    while (status == TT_MDNS_AGAIN) {
        status = tt_mdns_poll(&search, &server);
    }
    const uint8_t *address = server.address;
    printf("%d %d.%d.%d.%d:%d %d %u\n", status, address[0], address[1], address[2], address[3],
           server.port, server.needs_key, (unsigned)elapsed_ms);
    return 0;
}
