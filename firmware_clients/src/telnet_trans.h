/* A telnet-trans client in C99: no heap, no stdio, no globals.
 *
 * Start a request with tt_translate() or tt_command(). Then call tt_poll() from your main loop,
 * or tt_collect() to wait for the whole reply. The client sends the key, checks the CRC and
 * resynchronises after any failure by itself, so to retry, just start the request again.
 *
 * Set up the structures with designated initialisers, or zero them first: a later release may
 * add members at their ends, for which zero will mean today's behaviour.
 */
#ifndef TELNET_TRANS_H
#define TELNET_TRANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TT_DEFAULT_PORT 2323
#define TT_DEFAULT_TIMEOUT_MS 60000UL
#define TT_MIN_BUFFER 24

/* Positive: keep polling. Zero: success. Negative: the request failed. The numbers are fixed. */
typedef enum {
    TT_OK = 0,    /* The reply is complete, and a translation's CRC is right. */
    TT_AGAIN = 1, /* Nothing to report yet. */
    TT_TEXT = 2,  /* A piece of text. It is unverified until TT_OK. */
    TT_NOTE = 3,  /* A piece of a note. */

    /* From the server; tt_advice() has its words. */
    TT_ERR_SYNTAX = -1,
    TT_ERR_AUTH = -2,
    TT_ERR_LANG = -3,
    TT_ERR_CONTENT = -4,
    TT_ERR_BUSY = -5,
    TT_ERR_TIMEOUT = -6,
    TT_ERR_MODEL = -7,
    TT_ERR_UNKNOWN = -8, /* A code that is newer than this library. */

    /* From the client. */
    TT_ERR_ARGUMENT = -20, /* Nothing was sent: an argument is missing or has a forbidden byte. */
    TT_ERR_STATE = -21,    /* No request is in progress. */
    TT_ERR_LINK = -22,     /* send or receive failed: reconnect, then call tt_init() again. */
    TT_ERR_NO_REPLY = -23, /* timeout_ms passed. */
    TT_ERR_DAMAGED = -24,  /* The reply has a wrong CRC or is malformed. */
    TT_ERR_SPACE = -25     /* The reply does not fit tt_collect()'s output. */
} tt_status;

/* What lies between the client and the server. */
typedef enum {
    TT_LINK_MODULE = 0, /* A UART that a serial-to-Ethernet module joins to the server. */
    TT_LINK_TCP = 1,    /* A TCP connection that has just been opened. */
    TT_LINK_SERIAL = 2  /* A UART wired to the server's serial port. */
} tt_link;

typedef struct {
    /* Each returns how many bytes it moved, 0 if it cannot move any now, or a negative number if
     * the link is lost. The client blocks only for as long as these do. */
    int (*send)(void *context, const uint8_t *data, size_t size);
    int (*receive)(void *context, uint8_t *data, size_t size);
    /* Milliseconds since any fixed moment. It may wrap around. */
    uint32_t (*now_ms)(void *context);
    void *context;

    /* At least TT_MIN_BUFFER bytes. It does not limit the length of a request or of a line. */
    char *buffer;
    size_t buffer_size;

    tt_link link;
    const char *key;     /* NULL if the server needs none. Must outlive the client. */
    uint32_t timeout_ms; /* The longest wait for one line. 0: TT_DEFAULT_TIMEOUT_MS. */
} tt_config;

/* The strings are not copied, and must stay as they are until the request ends. */
typedef struct {
    const char *source; /* NULL: the server detects it. */
    const char *target;
    /* Lines end with LF, CR LF or CR. NUL, Ctrl-C, BS, XON, XOFF, CAN and DEL are refused. */
    const char *text;
    size_t length;        /* Of text, in bytes. */
    const char *charset;  /* NULL: the listener's, which is UTF-8 unless it is set. */
    const char *glossary; /* NULL: all that are loaded. */
    bool notes;           /* Ask for TT_NOTE pieces. */
} tt_request;

/* A line, or part of one that has more than buffer_size - 4 bytes. A UTF-8 character is never
 * split. It lies in the buffer, and is valid until the next call on the client. */
typedef struct {
    const char *text; /* Ends with NUL. Never holds a line end. */
    size_t length;
    bool ends_line;
} tt_piece;

/* Every member is private. The type is complete only so that the caller can allocate it. */
typedef struct {
    uint8_t exchange, login, expecting, line_kind;
    uint8_t part, part_count, body, sending;
    int8_t error;
    bool in_step, escaped, progressed;
    uint8_t inbox_at, inbox_end;
    char hex[9];
    size_t buffer_at, buffer_end, text_at, lines_due, lines_seen;
    uint32_t token, crc, progress_ms, timeout_ms;
    const char *command;
    tt_config config;
    tt_request request;
    const char *parts[12];
    uint8_t inbox[32];
} tt_client;

/* Copies the configuration and does no I/O. Returns TT_OK or TT_ERR_ARGUMENT. */
tt_status tt_init(tt_client *client, const tt_config *config);

/* These start a request, in place of any that is in progress, and do no I/O. They return
 * TT_AGAIN, or TT_ERR_ARGUMENT, after which no request is in progress. */
tt_status tt_translate(tt_client *client, const tt_request *request);
/* A command without a body, such as "LANGS" or "PING". Its reply has no CRC. */
tt_status tt_command(tt_client *client, const char *command);

/* Calls send or receive at most once. Fills the piece for TT_TEXT and TT_NOTE. */
tt_status tt_poll(tt_client *client, tt_piece *piece);

/* Polls until the request ends. On TT_OK, output holds the lines, joined by LF and ended by NUL.
 * On any failure it is empty, so half a translation is never shown. In tt_extras.c. */
tt_status tt_collect(tt_client *client, char *output, size_t output_size);

/* The server's error line for the last request, cut to the buffer's size, or "". */
const char *tt_advice(const tt_client *client);

/* Such as "ERR_BUSY". In tt_extras.c. */
const char *tt_status_name(tt_status status);

#ifdef __cplusplus
}
#endif
#endif
