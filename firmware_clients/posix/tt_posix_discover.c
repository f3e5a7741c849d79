#define _DEFAULT_SOURCE
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tt_posix.h"

#define NAP_MS 50

typedef struct {
    int socket;
    const char *interface;
} search_link;

static bool is_searched(const struct ifaddrs *each, const char *interface)
{
    const unsigned flags = IFF_UP | IFF_MULTICAST;
    return each->ifa_addr != NULL && each->ifa_addr->sa_family == AF_INET &&
           (each->ifa_flags & flags) == flags &&
           (interface == NULL || strcmp(each->ifa_name, interface) == 0);
}

/* Once for each interface: left to itself, a router would send it only along its default route. */
static void send_query(void *context, const uint8_t *data, size_t size)
{
    const search_link *link = context;
    struct sockaddr_in group = {.sin_family = AF_INET, .sin_port = htons(TT_MDNS_PORT)};
    struct ifaddrs *interfaces;
    inet_pton(AF_INET, TT_MDNS_GROUP, &group.sin_addr);
    if (getifaddrs(&interfaces) < 0) {
        return;
    }
    for (const struct ifaddrs *each = interfaces; each != NULL; each = each->ifa_next) {
        if (!is_searched(each, link->interface)) {
            continue;
        }
        struct sockaddr_in own;
        memcpy(&own, each->ifa_addr, sizeof own);
        if (setsockopt(link->socket, IPPROTO_IP, IP_MULTICAST_IF, &own.sin_addr,
                       sizeof own.sin_addr) == 0) {
            sendto(link->socket, data, size, 0, (struct sockaddr *)&group, sizeof group);
        }
    }
    freeifaddrs(interfaces);
}

static int receive_answer(void *context, uint8_t *data, size_t size, uint8_t sender[4])
{
    const search_link *link = context;
    struct sockaddr_in from = {0};
    if (poll(&(struct pollfd){link->socket, POLLIN, 0}, 1, NAP_MS) <= 0) {
        return 0;
    }
    ssize_t count = recvfrom(link->socket, data, size, MSG_DONTWAIT, (struct sockaddr *)&from,
                             &(socklen_t){sizeof from});
    memcpy(sender, &from.sin_addr, 4);
    return from.sin_port == htons(TT_MDNS_PORT) ? (int)count : 0;
}

tt_mdns_status tt_posix_discover(const tt_mdns_config *wanted, const char *interface,
                                 tt_mdns_server *server)
{
    uint8_t buffer[TT_MDNS_BUFFER];
    search_link link = {socket(AF_INET, SOCK_DGRAM, 0), interface};
    tt_mdns_config config = *wanted;
    config.send = send_query;
    config.receive = receive_answer;
    config.now_ms = tt_posix_now_ms;
    config.context = &link;
    config.buffer = buffer;
    config.buffer_size = sizeof buffer;

    tt_mdns search;
    tt_mdns_status status = tt_mdns_start(&search, &config);
    while (status == TT_MDNS_AGAIN) {
        status = tt_mdns_poll(&search, server);
    }
    if (link.socket >= 0) {
        close(link.socket);
    }
    return status;
}
