/* Checks a request and turns it into bytes, a bufferful at a time, from the caller's strings. */
#include "tt_internal.h"

#define DEL 0x7F
#define CONTROL(letter) (UINT32_C(1) << ((letter) - '@'))
/* NUL, Ctrl-C, BS, XON, XOFF and CAN: the server or the line would act on them. */
#define ACTIVE_CONTROLS \
    (CONTROL('@') | CONTROL('C') | CONTROL('H') | CONTROL('Q') | CONTROL('S') | CONTROL('X'))
#define NO_BYTE (-1)

enum { BODY_NONE, BODY_LINE_START, BODY_IN_LINE };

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

/* Queues the argument if it is set, and says whether it is safe. In a word, a space would start
 * another word and '=' would make an option. */
static bool queue_argument(tt_client *client, const char *prefix, const char *text)
{
    if (text == NULL) {
        return true;
    }
    queue(client, prefix);
    queue(client, text);
    bool is_word = client->body != BODY_NONE;
    do {
        uint8_t byte = (uint8_t)*text;
        if (byte < ' ' || byte == DEL || byte == TT_IAC ||
            (is_word && (byte == ' ' || byte == '='))) {
            return false;
        }
    } while (*++text != '\0');
    return true;
}

static bool queue_translate(tt_client *client)
{
    const tt_request *request = &client->request;
    uint32_t crc = 0;
    if (request->target == NULL || request->text == NULL) {
        return false;
    }
    client->lines_due = 1;
    client->text_at = 0;
    for (int byte; (byte = next_text_byte(client)) != NO_BYTE;) {
        if (byte == DEL || (byte < ' ' && (ACTIVE_CONTROLS >> byte & 1))) {
            return false;
        }
        crc = tt_crc32(crc, (uint8_t)byte);
        client->lines_due += byte == '\n';
    }
    tt_format_hex(client->hex, crc);
    client->text_at = 0;
    client->body = BODY_LINE_START;

    queue(client, "TRANSLATE");
    return queue_argument(client, " ", request->source) &&
           queue_argument(client, " ", request->target) &&
           queue_argument(client, " charset=", request->charset) &&
           queue_argument(client, " glossary=", request->glossary) &&
           queue_argument(client, request->notes ? " notes=on crc=" : " crc=", client->hex);
}

bool tt_request_begin(tt_client *client)
{
    const char *prefix = "";
    const char *argument = client->command;
    client->part = client->part_count = 0;
    client->body = BODY_NONE;
    client->lines_due = 0;
    if (client->exchange == TT_RESYNC) {
        tt_format_hex(client->hex, ++client->token);
        prefix = "\x18PING ";
        argument = client->hex;
    } else if (client->exchange == TT_AUTH) {
        prefix = "AUTH ";
        argument = client->config.key;
    }
    bool safe = argument ? queue_argument(client, prefix, argument) : queue_translate(client);
    queue(client, client->body == BODY_NONE ? "\r\n" : "\r\n\r\n");
    return safe;
}

/* Writes the next byte of the body as it goes on the wire, and returns that form's length. */
static size_t write_body(tt_client *client, char wire[2])
{
    int byte = next_text_byte(client);
    if (byte == NO_BYTE) {
        client->body = BODY_NONE;
        client->parts[--client->part] = "\r\n.\r\n"; /* in a spent part's place */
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
