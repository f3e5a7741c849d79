/* Turns received bytes into pieces and a result.
 *
 * A line gathers in the buffer until it ends or the buffer is full. Its first piece decides what
 * it is, and TT_MIN_BUFFER is enough to tell: every line that steers the reply fits whole.
 */
#include "tt_internal.h"

#define LONGEST_CHARACTER 4

enum { EXPECT_START, EXPECT_TEXT, EXPECT_DOT, EXPECT_DOT_AFTER_ERROR };
enum { LINE_NEW, LINE_TEXT, LINE_NOTE, LINE_SKIPPED };

/* What follows the prefix, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix)
{
    while (*prefix != '\0') {
        if (*text++ != *prefix++) {
            return NULL;
        }
    }
    return text;
}

static bool equals(const char *text, const char *other)
{
    text = after(text, other);
    return text != NULL && *text == '\0';
}

static tt_status error_named(const char *name)
{
    /* In the order of tt_status. Every error line has a space after its code. */
    const char *known = "SYNTAX \0AUTH \0LANG \0CONTENT \0BUSY \0TIMEOUT \0MODEL \0";
    int status = TT_ERR_SYNTAX;
    for (; after(name, known) == NULL; status--) {
        while (*known++ != '\0') {
        }
    }
    return (tt_status)status; /* the empty name at the end is TT_ERR_UNKNOWN */
}

void tt_reply_begin(tt_client *client)
{
    client->expecting = EXPECT_START;
    client->line_kind = LINE_NEW;
    client->error = TT_OK;
    client->escaped = false;
    client->crc = 0;
    client->lines_seen = 0;
}

/* While resynchronising, only the token's line with the dot right after it means anything. */
static tt_status start_stale_line(tt_client *client, const char *line)
{
    if (client->expecting == EXPECT_DOT && equals(line, ".")) {
        return TT_OK;
    }
    client->expecting = equals(line, client->hex) ? EXPECT_DOT : EXPECT_START;
    return TT_AGAIN;
}

/* Sets line_kind for text or a note, and moves the piece past the line's mark. */
static tt_status start_line(tt_client *client, tt_piece *piece)
{
    const char *line = piece->text;
    const char *rest;

    if ((rest = after(line, "ERR_")) != NULL) {
        client->error = (int8_t)error_named(rest);
        client->expecting = EXPECT_DOT_AFTER_ERROR;
    } else if (client->expecting == EXPECT_START) {
        if (!equals(line, "OK")) {
            return *line == '\0' ? TT_AGAIN : TT_ERR_DAMAGED;
        }
        client->progressed = true;
        client->expecting = EXPECT_TEXT;
    } else if (equals(line, ".")) {
        return client->lines_due == 0 || client->expecting == EXPECT_DOT ? TT_OK : TT_ERR_DAMAGED;
    } else if (client->expecting == EXPECT_DOT || client->exchange == TT_AUTH) {
        return TT_ERR_DAMAGED;
    } else if ((rest = after(line, ".crc ")) != NULL) {
        tt_format_hex(client->hex, client->crc);
        if (!equals(rest, client->hex) || client->lines_seen != client->lines_due) {
            return TT_ERR_DAMAGED;
        }
        client->expecting = EXPECT_DOT;
    } else if ((rest = after(line, ".note ")) != NULL) {
        piece->text = rest;
        client->line_kind = LINE_NOTE;
    } else if (client->lines_seen == client->lines_due && client->lines_due != 0) {
        return TT_ERR_DAMAGED;
    } else {
        if (client->lines_seen++ != 0) {
            client->crc = tt_crc32(client->crc, '\n');
        }
        piece->text = line + (*line == '.');
        client->line_kind = LINE_TEXT;
    }
    return TT_AGAIN;
}

static tt_status flush_buffer(tt_client *client, tt_piece *piece, bool ends_line)
{
    char *end = client->config.buffer + client->buffer_end;
    tt_status status = TT_AGAIN;
    piece->text = client->config.buffer;
    piece->ends_line = ends_line;
    client->buffer_end = 0;
    *end = '\0';

    if (client->line_kind == LINE_NEW) {
        client->line_kind = LINE_SKIPPED;
        status = client->exchange == TT_RESYNC ? start_stale_line(client, piece->text)
                                               : start_line(client, piece);
    }
    piece->length = (size_t)(end - piece->text);
    if (client->line_kind == LINE_TEXT) {
        for (const char *at = piece->text; at < end; at++) {
            client->crc = tt_crc32(client->crc, (uint8_t)*at);
        }
        /* Only whole lines count, so noise cannot put the timeout off for ever. */
        client->progressed |= ends_line;
        status = TT_TEXT;
    } else if (client->line_kind == LINE_NOTE) {
        status = TT_NOTE;
    }
    if (ends_line) {
        client->line_kind = LINE_NEW;
    }
    return status;
}

/* A new character starts only if it surely fits, so that no piece ends inside one. */
static bool has_room_for(const tt_client *client, uint8_t byte)
{
    bool continues_character = (byte & 0xC0) == 0x80;
    size_t needed = continues_character ? 1 : LONGEST_CHARACTER;
    return client->buffer_end + needed < client->config.buffer_size;
}

/* The error line stays in the buffer for tt_advice(), so the dot's line is not stored. */
static tt_status skip_to_dot(tt_client *client, uint8_t byte)
{
    if (byte != '\n') {
        return TT_AGAIN;
    }
    if (client->line_kind == LINE_NEW) {
        return (tt_status)client->error;
    }
    client->line_kind = LINE_NEW;
    return TT_AGAIN;
}

tt_status tt_reply_read(tt_client *client, tt_piece *piece)
{
    tt_status status = TT_AGAIN;
    while (status == TT_AGAIN && client->inbox_at < client->inbox_end) {
        uint8_t byte = client->inbox[client->inbox_at++];
        if (client->expecting == EXPECT_DOT_AFTER_ERROR) {
            status = skip_to_dot(client, byte);
        } else if (byte == '\n') {
            status = flush_buffer(client, piece, true);
        } else if (byte == '\r' || byte == '\0') {
            /* NUL is a module's heartbeat. */
        } else if (!has_room_for(client, byte)) {
            client->inbox_at--;
            status = flush_buffer(client, piece, false);
        } else if (byte == TT_IAC && client->config.link != TT_LINK_SERIAL && !client->escaped) {
            client->escaped = true;
        } else {
            client->escaped = false;
            client->config.buffer[client->buffer_end++] = (char)byte;
        }
    }
    return status;
}
