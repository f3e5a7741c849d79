/* Shared by the parts of tt-translate. */
#ifndef COMMAND_H
#define COMMAND_H

#include "tt_posix.h"

enum { EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_RETRY = 75 };

typedef struct {
    char *server, *device, *fallback;
    const char *instance, *interface, *key_file;
    uint32_t timeout_ms;
    tt_request request;
} options;

__attribute__((noreturn, format(printf, 2, 3))) void fail(int code, const char *format, ...);
bool is_number(const char *text);

/* These end the program, with the reason, if they cannot return. */
unsigned long number(const char *text, unsigned long most, const char *what);
options parse_options(int count, char **words);
int open_link(const options *given);

#endif
