/* Runs the C client against a script on standard input. scripted.py writes and explains it. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "telnet_trans.h"

#define MOST_INPUTS 4096
#define MOST_STRINGS 200000
#define ABANDON (-1)

typedef struct {
    size_t after_sent, size, taken;
    char *bytes; /* NULL: the link is lost */
} input;

static input inputs[MOST_INPUTS];
static size_t input_count, next_input, sent, send_limit;
static uint32_t clock_ms;
static bool rested;
static char *strings[MOST_STRINGS]; /* keeps them reachable, for the leak checker */
static size_t string_count;

/* Exactly this size, so that the sanitizer sees a step past the end. */
static char *allocate(size_t size)
{
    assert(string_count < MOST_STRINGS);
    return strings[string_count++] = calloc(size, 1);
}

static long read_number(void)
{
    long number;
    assert(scanf("%ld", &number) == 1);
    return number;
}

static char *read_bytes(size_t *size, size_t terminator)
{
    long length = read_number();
    *size = length < 0 ? 0 : (size_t)length;
    char *bytes = length < 0 ? NULL : allocate(*size + terminator);
    for (long at = 0; at < length; at++) {
        assert(scanf("%2hhx", (unsigned char *)bytes + at) == 1);
    }
    return bytes;
}

static char *read_string(void)
{
    size_t size;
    return read_bytes(&size, 1);
}

static void report(const char *event, const void *data, size_t size)
{
    printf("%s ", event);
    for (size_t at = 0; at < size; at++) {
        printf("%02x", ((const uint8_t *)data)[at]);
    }
    putchar('\n');
}

/* Every other call moves nothing, as on a link that would block. */
static int send_bytes(void *context, const uint8_t *data, size_t size)
{
    (void)context;
    if (send_limit == 0) {
        return -1;
    }
    if ((rested = !rested)) {
        return 0;
    }
    size = size < send_limit ? size : send_limit;
    report("sent", data, size);
    sent += size;
    return (int)size;
}

static int receive_bytes(void *context, uint8_t *data, size_t size)
{
    input *next = &inputs[next_input];
    (void)context;
    if (next_input == input_count || next->after_sent > sent) {
        clock_ms += 1000;
        return 0;
    }
    if (next->bytes == NULL) {
        return -1;
    }
    if ((rested = !rested)) {
        clock_ms += 100;
        return 0;
    }
    size = size < next->size - next->taken ? size : next->size - next->taken;
    memcpy(data, next->bytes + next->taken, size);
    next->taken += size;
    next_input += next->taken == next->size;
    return (int)size;
}

static uint32_t now_ms(void *context)
{
    (void)context;
    return clock_ms;
}

static void start_client(tt_client *client)
{
    tt_config config = {.send = send_bytes, .receive = receive_bytes, .now_ms = now_ms};
    config.link = (tt_link)read_number();
    config.buffer_size = (size_t)read_number();
    config.buffer = allocate(config.buffer_size);
    send_limit = (size_t)read_number();
    config.key = read_string();
    input_count = next_input = sent = clock_ms = 0;
    tt_init(client, &config);
    clock_ms = UINT32_MAX - 500; /* every script crosses the clock's wrap */
}

static tt_status start_translation(tt_client *client)
{
    tt_request request = {0};
    request.source = read_string();
    request.target = read_string();
    request.charset = read_string();
    request.glossary = read_string();
    request.notes = read_number() != 0;
    request.text = read_bytes(&request.length, 0);
    return tt_translate(client, &request);
}

static void finish(tt_client *client, tt_status status)
{
    long collect = read_number();
    if (collect > 0) {
        char *output = memset(allocate((size_t)collect), '?', (size_t)collect);
        status = tt_collect(client, output, (size_t)collect);
        report("collected", output, strlen(output));
    }
    while (status > TT_OK && !(status == TT_TEXT && collect == ABANDON)) {
        tt_piece piece;
        status = tt_poll(client, &piece);
        if (status == TT_TEXT || status == TT_NOTE) {
            assert(strlen(piece.text) == piece.length);
            report(status == TT_TEXT ? "text" : "note", piece.text, piece.length);
            if (piece.ends_line) {
                report(status == TT_TEXT ? "text" : "note", "\n", 1);
            }
        }
    }
    report("advice", tt_advice(client), strlen(tt_advice(client)));
    report("result", tt_status_name(status), strlen(tt_status_name(status)));
}

int main(void)
{
    tt_client client;
    for (char step[16]; scanf("%15s", step) == 1;) {
        if (strcmp(step, "init") == 0) {
            start_client(&client);
        } else if (strcmp(step, "input") == 0) {
            assert(input_count < MOST_INPUTS - 1);
            input *added = &inputs[input_count++];
            *added = (input){.after_sent = (size_t)read_number()};
            added->bytes = read_bytes(&added->size, 0);
        } else if (strcmp(step, "command") == 0) {
            finish(&client, tt_command(&client, read_string()));
        } else {
            finish(&client, start_translation(&client));
        }
    }
    return 0;
}
