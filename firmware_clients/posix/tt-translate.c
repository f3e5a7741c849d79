/* A command for routers. It prints a translation only when all of it has arrived intact. */
#define _DEFAULT_SOURCE
#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tt_posix.h"

#define MOST_TEXT (1 << 20)
#define MOST_REPLY (4 * MOST_TEXT)
#define MOST_KEY 1024
#define DEFAULT_BAUD 115200

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_RETRY = 75 };

static const char USAGE[] =
    "usage: tt-translate [-s HOST[:PORT] | -d DEVICE[:BAUD]] [OPTION]... -t TARGET [TEXT]\n"
    "Reads standard input without TEXT. Finds a server by mDNS without -s and -d.\n"
    "  -f SOURCE       the text's language; detected by default\n"
    "  -k KEYFILE      file that holds the key\n"
    "  -c CHARSET      encoding of the text and its translation\n"
    "  -g GLOSSARY     use only this glossary, or none\n"
    "  -w SECONDS      longest wait for a line of the reply (60)\n"
    "  -v              print the server's notes on standard error\n"
    "  -n INSTANCE     find only the server of this name\n"
    "  -i INTERFACE    search only on this interface\n"
    "  -F HOST[:PORT]  use this server if none is found";

typedef struct {
    char *server, *device, *fallback;
    const char *instance, *interface, *key_file;
    uint32_t timeout_ms;
    tt_request request;
} options;

__attribute__((noreturn, format(printf, 2, 3))) static void fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tt-translate: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(code);
}

static bool is_number(const char *text)
{
    return *text != '\0' && text[strspn(text, "0123456789")] == '\0';
}

static unsigned long number(const char *text, unsigned long most, const char *what)
{
    unsigned long value = is_number(text) ? strtoul(text, NULL, 10) : 0;
    if (value == 0 || value > most) {
        fail(EXIT_USAGE, "%s must be a number from 1 to %lu, not '%s'", what, most, text);
    }
    return value;
}

static options parse_options(int count, char **words)
{
    options given = {0};
    for (int letter; (letter = getopt(count, words, "s:d:F:n:i:k:f:t:c:g:w:vh")) != -1;) {
        switch (letter) {
        case 's': given.server = optarg; break;
        case 'd': given.device = optarg; break;
        case 'F': given.fallback = optarg; break;
        case 'n': given.instance = optarg; break;
        case 'i': given.interface = optarg; break;
        case 'k': given.key_file = optarg; break;
        case 'f': given.request.source = optarg; break;
        case 't': given.request.target = optarg; break;
        case 'c': given.request.charset = optarg; break;
        case 'g': given.request.glossary = optarg; break;
        case 'w': given.timeout_ms = (uint32_t)number(optarg, 86400, "-w") * 1000; break;
        case 'v': given.request.notes = true; break;
        case 'h': puts(USAGE); exit(EXIT_SUCCESS);
        default: fail(EXIT_USAGE, "see tt-translate -h");
        }
    }
    if (given.request.target == NULL) {
        fail(EXIT_USAGE, "-t TARGET is needed\n%s", USAGE);
    }
    if (count - optind > 1) {
        fail(EXIT_USAGE, "put the text in quotes, after the options");
    }
    bool searches = given.instance != NULL || given.interface != NULL || given.fallback != NULL;
    if ((given.server != NULL) + (given.device != NULL) + searches > 1) {
        fail(EXIT_USAGE, "use only one of -s, -d and discovery (-n, -i, -F)");
    }
    given.request.text = words[optind];
    return given;
}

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
    /* The last line's end does not start another line. */
    request->length -= request->length > 0 && request->text[request->length - 1] == '\n';
    request->length -= request->length > 0 && request->text[request->length - 1] == '\r';
}

static int connect_or_fail(const char *host, unsigned port)
{
    const char *reason;
    int link = tt_posix_connect(host, port, &reason);
    if (link < 0) {
        fail(EXIT_RETRY, "cannot connect to %s port %u: %s", host, port, reason);
    }
    return link;
}

/* HOST, HOST:PORT, an IPv6 address, or [ADDRESS]:PORT. */
static int connect_to_server(char *host)
{
    unsigned long port = TT_DEFAULT_PORT;
    char *colon = strrchr(host, ':');
    if (colon != NULL && (colon == strchr(host, ':') || colon[-1] == ']')) {
        port = number(colon + 1, 65535, "the port");
        *colon = '\0';
    }
    if (*host == '[') {
        host++;
        host[strcspn(host, "]")] = '\0';
    }
    return connect_or_fail(host, (unsigned)port);
}

/* Names in /dev/serial/by-path hold colons too, so only digits make a baud rate. */
static int open_device(char *device)
{
    unsigned long baud = DEFAULT_BAUD;
    char *colon = strrchr(device, ':');
    if (colon != NULL && is_number(colon + 1)) {
        baud = strtoul(colon + 1, NULL, 10);
        *colon = '\0';
    }
    const char *reason;
    int link = tt_posix_open_serial(device, baud, &reason);
    if (link < 0) {
        fail(EXIT_FAILED, "cannot open %s at %lu baud: %s", device, baud, reason);
    }
    return link;
}

static int discover(const options *given)
{
    tt_mdns_config wanted = {
        .instance = given->instance,
        .source = given->request.source,
        .target = given->request.target,
    };
    tt_mdns_server found;
    if (tt_posix_discover(&wanted, given->interface, &found) == TT_MDNS_FOUND) {
        char host[INET_ADDRSTRLEN];
        return connect_or_fail(inet_ntop(AF_INET, found.address, host, sizeof host), found.port);
    }
    if (given->fallback == NULL) {
        fail(EXIT_RETRY, "no server%s answered that translates %s to %s; give its address with -s",
             wanted.instance != NULL ? " of that name" : "",
             wanted.source != NULL ? wanted.source : "any language", wanted.target);
    }
    return connect_to_server(given->fallback);
}

static int open_link(const options *given)
{
    if (given->device != NULL) {
        return open_device(given->device);
    }
    return given->server != NULL ? connect_to_server(given->server) : discover(given);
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
