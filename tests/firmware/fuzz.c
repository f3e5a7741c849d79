/* Feeds both parsers seeded mutations of real messages.
 *
 *   fuzz ROUNDS SEED_FILE...
 *
 * With -DLIBFUZZER and clang's -fsanitize=fuzzer, the same target is coverage-guided.
 */
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "telnet_trans.h"
#include "tt_mdns.h"

#define MOST_BYTES 1500
#define MOST_SEEDS 128

typedef struct {
    const uint8_t *data;
    size_t size;
    uint32_t clock_ms;
} feed;

static unsigned long replies_accepted, servers_found;

static int accept_bytes(void *context, const uint8_t *data, size_t size)
{
    (void)context, (void)data;
    return (int)size;
}

static void accept_query(void *context, const uint8_t *data, size_t size)
{
    accept_bytes(context, data, size);
}

static int give_bytes(void *context, uint8_t *data, size_t size)
{
    feed *input = context;
    size = size < input->size ? size : input->size;
    memcpy(data, input->data, size);
    input->data += size;
    input->size -= size;
    input->clock_ms += size == 0 ? 30000 : 0;
    return (int)size;
}

static int give_packet(void *context, uint8_t *data, size_t size, uint8_t sender[4])
{
    int count = give_bytes(context, data, size);
    sender[0] = 10;
    ASAN_POISON_MEMORY_REGION(data + count, size - (size_t)count); /* to see a read past it */
    return count;
}

static uint32_t now_ms(void *context)
{
    return ((feed *)context)->clock_ms;
}

static void fuzz_client(feed input)
{
    size_t size = TT_MIN_BUFFER + input.size % 8;
    char *buffer = malloc(size);
    tt_client client;
    tt_piece piece;
    tt_config config = {accept_bytes, give_bytes, now_ms, &input, buffer, size, .key = NULL};
    config.link = (tt_link)(input.size % 3);
    config.key = input.size % 5 == 0 ? "key" : NULL;
    tt_init(&client, &config);
    for (int requests = 0; requests < 3; requests++) {
        tt_request request = {.target = "de", .text = "12", .length = 2};
        tt_status status =
            requests == 1 ? tt_command(&client, "LANGS") : tt_translate(&client, &request);
        while (status > TT_OK) {
            status = tt_poll(&client, &piece);
            if (status == TT_TEXT || status == TT_NOTE) {
                assert(strlen(piece.text) == piece.length && !strpbrk(piece.text, "\r\n"));
            }
        }
        assert(strlen(tt_advice(&client)) < size);
        replies_accepted += status == TT_OK;
    }
    free(buffer);
}

static void fuzz_resolver(feed input)
{
    static uint8_t buffer[TT_MDNS_BUFFER];
    tt_mdns search;
    tt_mdns_server server;
    tt_mdns_config config = {accept_query, give_packet, now_ms, &input, .buffer = buffer};
    config.buffer_size = sizeof buffer;
    config.source = "en";
    config.instance = input.size % 2 ? "north" : NULL;
    config.target = "zh-Hant";
    tt_mdns_status status = tt_mdns_start(&search, &config);
    while (status == TT_MDNS_AGAIN) {
        status = tt_mdns_poll(&search, &server);
        ASAN_UNPOISON_MEMORY_REGION(buffer, sizeof buffer);
    }
    assert(status == TT_MDNS_NOT_FOUND || server.port != 0);
    servers_found += status == TT_MDNS_FOUND;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_client((feed){data, size, 0});
    fuzz_resolver((feed){data, size, 0});
    return 0;
}

#ifndef LIBFUZZER
static size_t below(size_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 33) % limit;
}

static size_t mutate(uint8_t *data, size_t size)
{
    static const uint8_t telling[] = {0, 1, '\n', '\r', '.', ',', '-', 12, 64, 0x80, 0xC0, 0xFF};
    size_t at = below(size), from = below(size);
    switch (below(5)) {
    case 0: data[at] = (uint8_t)below(256); break;
    case 1: data[at] = telling[below(sizeof telling)]; break;
    case 2: data[at] = (uint8_t)(data[at] + below(5) - 2); break;
    case 3: memmove(data + at, data + from, below(size - (at > from ? at : from))); break;
    default: return at + 1;
    }
    return size;
}

int main(int count, char **words)
{
    static uint8_t seeds[MOST_SEEDS][MOST_BYTES], data[MOST_BYTES];
    size_t sizes[MOST_SEEDS], seed_count = 0;
    assert(count - 2 <= MOST_SEEDS);
    for (int word = 2; word < count; word++, seed_count++) {
        FILE *file = fopen(words[word], "rb");
        sizes[seed_count] = fread(seeds[seed_count], 1, MOST_BYTES, file);
        fclose(file);
    }
    for (long rounds = atol(words[1]); rounds > 0; rounds--) {
        size_t seed = below(seed_count), size = sizes[seed];
        memcpy(data, seeds[seed], size);
        for (size_t changes = below(5); changes > 0; changes--) {
            size = mutate(data, size);
        }
        LLVMFuzzerTestOneInput(data, size);
    }
    printf("%lu %lu\n", replies_accepted, servers_found);
    return 0;
}
#endif
