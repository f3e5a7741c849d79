#define _DEFAULT_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"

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
    "  -F HOST[:PORT]  use this server if none is found and reached";

void fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tt-translate: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(code);
}

bool is_number(const char *text)
{
    return *text != '\0' && text[strspn(text, "0123456789")] == '\0';
}

unsigned long number(const char *text, unsigned long most, const char *what)
{
    unsigned long value = is_number(text) ? strtoul(text, NULL, 10) : 0;
    if (value == 0 || value > most) {
        fail(EXIT_USAGE, "%s must be a number from 1 to %lu, not '%s'", what, most, text);
    }
    return value;
}

options parse_options(int count, char **words)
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
