/* tt-translate, for routers. It prints a translation only when all of it has arrived intact. */
#define _DEFAULT_SOURCE
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"

#define MOST_TEXT (1 << 20)
#define MOST_REPLY (4 * MOST_TEXT)
#define MOST_KEY 1024

/* Reads to the end, and drops a UTF-8 BOM. The storage has most + 1 bytes. */
static char *read_all(FILE *file, const char *name, char *storage, size_t most, size_t *length)
{
    *length = file != NULL ? fread(storage, 1, most + 1, file) : 0;
    if (file == NULL || ferror(file)) {
        fail(EXIT_FAILED, "cannot read %s: %s", name, strerror(errno));
    }
    if (*length > most) {
        fail(EXIT_FAILED, "%s has more than %zu bytes", name, most);
    }
    if (strncmp(storage, "\xFF\xFE", 2) == 0 || strncmp(storage, "\xFE\xFF", 2) == 0) {
        fail(EXIT_FAILED, "%s is UTF-16; save it as UTF-8", name);
    }
    size_t mark = strncmp(storage, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *length -= mark;
    return storage + mark;
}

static const char *read_key(const char *path)
{
    static char storage[MOST_KEY + 1];
    size_t length;
    FILE *file = fopen(path, "rb");
    char *key = read_all(file, path, storage, MOST_KEY, &length);
    fclose(file);
    while (length > 0 && isspace((unsigned char)key[length - 1])) {
        key[--length] = '\0';
    }
    return key + strspn(key, " \t\r\n");
}

static void read_text(tt_request *request)
{
    static char storage[MOST_TEXT + 1];
    if (request->text != NULL) {
        request->length = strlen(request->text);
        return;
    }
    request->text = read_all(stdin, "standard input", storage, MOST_TEXT, &request->length);
    if (request->length == 0) {
        exit(EXIT_SUCCESS);
    }
    /* The last line's end does not start another line. */
    request->length -= request->text[request->length - 1] == '\n';
    request->length -= request->length > 0 && request->text[request->length - 1] == '\r';
}

__attribute__((noreturn)) static void explain(const tt_client *client, tt_status status)
{
    switch (status) {
    case TT_ERR_LINK: fail(EXIT_RETRY, "the link closed before the reply was complete");
    case TT_ERR_NO_REPLY: fail(EXIT_RETRY, "the server did not answer in time; see -w");
    case TT_ERR_DAMAGED: fail(EXIT_RETRY, "the reply was damaged on its way");
    case TT_ERR_BUSY:
    case TT_ERR_TIMEOUT:
    case TT_ERR_MODEL: fail(EXIT_RETRY, "%s", tt_advice(client));
    default: fail(EXIT_FAILED, "%s", tt_advice(client));
    }
}

static void print_reply(tt_client *client)
{
    static char reply[MOST_REPLY]; /* only the pages that are written take memory */
    size_t length = 0;
    tt_piece piece;
    tt_status status;
    while ((status = tt_poll(client, &piece)) > TT_OK) {
        if (status == TT_NOTE) {
            fprintf(stderr, "%s%s", piece.text, piece.ends_line ? "\n" : "");
        } else if (status == TT_TEXT) {
            if (piece.length >= sizeof reply - length) {
                fail(EXIT_FAILED, "the reply has more than %d bytes", MOST_REPLY);
            }
            memcpy(reply + length, piece.text, piece.length);
            length += piece.length;
            if (piece.ends_line) {
                reply[length++] = '\n';
            }
        }
    }
    if (status != TT_OK) {
        explain(client, status);
    }
    if (fwrite(reply, 1, length, stdout) != length || fflush(stdout) != 0) {
        fail(EXIT_FAILED, "cannot write the translation: %s", strerror(errno));
    }
}

int main(int count, char **words)
{
    options given = parse_options(count, words);
    read_text(&given.request);
    signal(SIGPIPE, SIG_IGN);

    char buffer[1024];
    int link = -1;
    tt_client client;
    tt_config config = {
        .buffer = buffer,
        .buffer_size = sizeof buffer,
        .link = given.device != NULL ? TT_LINK_SERIAL : TT_LINK_TCP,
        .key = given.key_file != NULL ? read_key(given.key_file) : NULL,
        .timeout_ms = given.timeout_ms,
    };
    tt_posix_attach(&config, &link);
    if (tt_init(&client, &config) != TT_OK) {
        fail(EXIT_FAILED, "%s must hold the key, on one line", given.key_file);
    }
    if (tt_translate(&client, &given.request) != TT_AGAIN) {
        fail(EXIT_FAILED, "the text has a control character, or -f, -t, -c or -g is not one word");
    }
    link = open_link(&given);
    print_reply(&client);
    close(link);
    return EXIT_SUCCESS;
}
