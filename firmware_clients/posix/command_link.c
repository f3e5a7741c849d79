/* Opens the link that the options name, or finds one. */
#define _DEFAULT_SOURCE
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

#define DEFAULT_BAUD 115200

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
        const char *reason;
        inet_ntop(AF_INET, found.address, host, sizeof host);
        if (given->fallback == NULL) {
            return connect_or_fail(host, found.port);
        }
        int link = tt_posix_connect(host, found.port, &reason);
        if (link >= 0) {
            return link;
        }
    }
    if (given->fallback == NULL) {
        fail(EXIT_RETRY, "no server%s answered that translates %s to %s; give its address with -s",
             wanted.instance != NULL ? " of that name" : "",
             wanted.source != NULL ? wanted.source : "any language", wanted.target);
    }
    return connect_to_server(given->fallback);
}

int open_link(const options *given)
{
    if (given->device != NULL) {
        return open_device(given->device);
    }
    return given->server != NULL ? connect_to_server(given->server) : discover(given);
}
