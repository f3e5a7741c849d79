/* The port for Linux, OpenWrt and the BSDs: TCP, serial devices and discovery. */
#ifndef TT_POSIX_H
#define TT_POSIX_H

#include "telnet_trans.h"
#include "tt_mdns.h"

/* These return a descriptor, or -1 and a reason. */
int tt_posix_connect(const char *host, unsigned port, const char **reason);
int tt_posix_open_serial(const char *device, unsigned long baud, const char **reason);

/* Sets the callbacks and their context to use *descriptor. They sleep while the link is idle.
 * The program must ignore SIGPIPE. */
void tt_posix_attach(tt_config *config, int *descriptor);

uint32_t tt_posix_now_ms(void *context);

/* Searches on the named interface, or on all of them for NULL. Of the configuration it reads only
 * instance, source, target, fallback and timeout_ms. */
tt_mdns_status tt_posix_discover(const tt_mdns_config *wanted, const char *interface,
                                 tt_mdns_server *server);

#endif
