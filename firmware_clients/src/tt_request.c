/* Checks a request and turns it into bytes, a bufferful at a time, from the caller's strings. */
#include "tt_internal.h"

#define DEL 0x7F
#define CONTROL(letter) (UINT32_C(1) << ((letter) - '@'))
/* NUL, Ctrl-C, BS, XON, XOFF and CAN: the server or the line would act on them. */
#define ACTIVE_CONTROLS \
    (CONTROL('@') | CONTROL('C') | CONTROL('H') | CONTROL('Q') | CONTROL('S') | CONTROL('X'))
#define NO_BYTE (-1)

enum { BODY_NONE, BODY_LINE_START, BODY_IN_LINE };

/* A space would make two words of one, and '=' would make it an option. */
bool tt_is_argument(const char *text, bool one_word)
{
    if (text == NULL) {
        return true;
    }
    do {
        uint8_t byte = (uint8_t)*text;
        if (byte < ' ' || byte == DEL || byte == TT_IAC) {
            return false;
        }
        if (one_word && (byte == ' ' || byte == '=')) {
            return false;
        }
    } while (*++text != '\0');
    return true;
}

bool tt_is_request(const tt_request *request)
{
    if (request->target == NULL || request->text == NULL) {
        return false;
    }
    for (size_t at = 0; at < request->length; at++) {
        uint8_t byte = (uint8_t)request->text[at];
        if (byte == DEL || (byte < ' ' && (ACTIVE_CONTROLS >> byte & 1))) {
            return false;
        }
    }
    return tt_is_argument(request->source, true) && tt_is_argument(request->target, true) &&
           tt_is_argument(request->charset, true) && tt_is_argument(request->glossary, true);
}

/* The text's next byte, with each kind of line end as one LF. */
static int next_text_byte(tt_client *client)
{
    const tt_request *request = &client->request;
    if (client->text_at == request->length) {
        return NO_BYTE;
    }
    uint8_t byte = (uint8_t)request->text[client->text_at++];
    if (byte != '\r') {
        return byte;
    }
    if (client->text_at < request->length && request->text[client->text_at] == '\n') {
        client->text_at++;
    }
    return '\n';
}

static void queue(tt_client *client, const char *part)
{
    client->parts[client->part_count++] = part;
}

static void queue_if_set(tt_client *client, const char *prefix, const char *value)
{
    if (value != NULL) {
        queue(client, prefix);
        queue(client, value);
    }
}

static void queue_translate(tt_client *client)
{
    const tt_request *request = &client->request;
    uint32_t crc = 0;
    client->lines_due = 1;
    client->text_at = 0;
    for (int byte; (byte = next_text_byte(client)) != NO_BYTE;) {
        crc = tt_crc32(crc, (uint8_t)byte);
        client->lines_due += byte == '\n';
    }
    tt_format_hex(client->hex, crc);
    client->text_at = 0;
    client->body = BODY_LINE_START;

    queue_if_set(client, "TRANSLATE ", request->source != NULL ? request->source : "auto");
    queue_if_set(client, " ", request->target);
    queue_if_set(client, " charset=", request->charset);
    queue_if_set(client, " glossary=", request->glossary);
    queue_if_set(client, request->notes ? " notes=on crc=" : " crc=", client->hex);
    queue(client, "\r\n");
}

void tt_request_begin(tt_client *client)
{
    client->part = client->part_count = 0;
    client->body = BODY_NONE;
    client->lines_due = 0;
    if (client->exchange == TT_RESYNC) {
        tt_format_hex(client->hex, ++client->token);
        queue_if_set(client, "\x18PING ", client->hex);
    } else if (client->exchange == TT_AUTH) {
        queue_if_set(client, "AUTH ", client->config.key);
    } else if (client->command != NULL) {
        queue(client, client->command);
    } else {
        queue_translate(client);
    }
    queue(client, "\r\n");
}

/* Writes the next byte of the body as it goes on the wire, and returns that form's length. */
static size_t write_body(tt_client *client, char wire[2])
{
    int byte = next_text_byte(client);
    if (byte == NO_BYTE) {
        client->body = BODY_NONE;
        client->parts[--client->part] = "\r\n.\r\n";
        return 0;
    }
    bool doubled = (byte == '.' && client->body == BODY_LINE_START) ||
                   (byte == TT_IAC && client->config.link != TT_LINK_SERIAL);
    client->body = byte == '\n' ? BODY_LINE_START : BODY_IN_LINE;
    wire[0] = byte == '\n' ? '\r' : (char)byte;
    wire[1] = (char)byte;
    return doubled || byte == '\n' ? 2 : 1;
}

size_t tt_request_fill(tt_client *client)
{
    char *buffer = client->config.buffer;
    size_t length = 0;
    while (length + 2 <= client->config.buffer_size) {
        if (client->part < client->part_count) {
            char byte = *client->parts[client->part]++;
            if (byte == '\0') {
                client->part++;
            } else {
                buffer[length++] = byte;
            }
        } else if (client->body != BODY_NONE) {
            length += write_body(client, buffer + length);
        } else {
            break;
        }
    }
    return length;
}
