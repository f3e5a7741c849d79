#define _DEFAULT_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "tt_posix.h"

#define CONNECT_TIMEOUT_MS 10000
#define NAP_MS 250

static bool wait_for(int descriptor, short events, int milliseconds)
{
    return poll(&(struct pollfd){descriptor, events, 0}, 1, milliseconds) > 0;
}

static int give_up(int descriptor, const char *why, const char **reason)
{
    *reason = why;
    if (descriptor >= 0) {
        close(descriptor);
    }
    return -1;
}

static int connect_to(const struct addrinfo *address, const char **reason)
{
    int link = socket(address->ai_family, SOCK_STREAM, 0);
    if (link < 0 || fcntl(link, F_SETFL, O_NONBLOCK) < 0 ||
        (connect(link, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS)) {
        return give_up(link, strerror(errno), reason);
    }
    int error = ETIMEDOUT;
    if (wait_for(link, POLLOUT, CONNECT_TIMEOUT_MS)) {
        getsockopt(link, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    }
    if (error != 0) {
        return give_up(link, strerror(error), reason);
    }
    setsockopt(link, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return link;
}

int tt_posix_connect(const char *host, unsigned port, const char **reason)
{
    char service[12];
    struct addrinfo *addresses;
    snprintf(service, sizeof service, "%u", port);
    int error =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (error != 0) {
        return give_up(-1, gai_strerror(error), reason);
    }
    int link = -1;
    for (struct addrinfo *each = addresses; each != NULL && link < 0; each = each->ai_next) {
        link = connect_to(each, reason);
    }
    freeaddrinfo(addresses);
    return link;
}

static speed_t speed_of(unsigned long baud)
{
    static const struct {
        unsigned long baud;
        speed_t speed;
    } speeds[] = {
        {300, B300},       {600, B600},       {1200, B1200},     {2400, B2400},
        {4800, B4800},     {9600, B9600},     {19200, B19200},   {38400, B38400},
        {57600, B57600},   {115200, B115200}, {230400, B230400},
#ifdef B921600
        {460800, B460800}, {921600, B921600},
#endif
    };
    for (size_t index = 0; index < sizeof speeds / sizeof *speeds; index++) {
        if (speeds[index].baud == baud) {
            return speeds[index].speed;
        }
    }
    return B0;
}

int tt_posix_open_serial(const char *device, unsigned long baud, const char **reason)
{
    speed_t speed = speed_of(baud);
    if (speed == B0) {
        return give_up(-1, "not a standard baud rate", reason);
    }
    struct termios line;
    int link = open(device, O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (link < 0 || tcgetattr(link, &line) < 0) {
        return give_up(link, errno == ENOTTY ? "not a serial port" : strerror(errno), reason);
    }
    /* Two clients on one line would take each other's replies. */
    if (flock(link, LOCK_EX | LOCK_NB) < 0) {
        return give_up(link, "another program is using it", reason);
    }
    cfmakeraw(&line);
    line.c_iflag &= ~(tcflag_t)IXOFF;
    line.c_cflag &= ~(tcflag_t)(CSTOPB | CRTSCTS);
    line.c_cflag |= CLOCAL | CREAD;
    if (cfsetspeed(&line, speed) < 0 || tcsetattr(link, TCSANOW, &line) < 0) {
        return give_up(link, strerror(errno), reason);
    }
    return link;
}

/* No bytes from a descriptor that is ready mean that the other end has gone. */
static int moved(ssize_t count)
{
    if (count > 0) {
        return (int)count;
    }
    return count < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
}

static int send_bytes(void *context, const uint8_t *data, size_t size)
{
    int link = *(int *)context;
    return wait_for(link, POLLOUT, NAP_MS) ? moved(write(link, data, size)) : 0;
}

static int receive_bytes(void *context, uint8_t *data, size_t size)
{
    int link = *(int *)context;
    return wait_for(link, POLLIN, NAP_MS) ? moved(read(link, data, size)) : 0;
}

uint32_t tt_posix_now_ms(void *context)
{
    struct timespec now;
    (void)context;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

void tt_posix_attach(tt_config *config, int *descriptor)
{
    config->send = send_bytes;
    config->receive = receive_bytes;
    config->now_ms = tt_posix_now_ms;
    config->context = descriptor;
}
