/* Shared by the client's source files. Not part of the interface. */
#ifndef TT_INTERNAL_H
#define TT_INTERNAL_H

#include "telnet_trans.h"

#define TT_IAC 0xFF /* Telnet's escape, which is doubled on the way to and from a TCP port. */
#define TT_HEX_DIGITS 8

/* A request takes up to three exchanges, in this order. */
enum { TT_IDLE, TT_RESYNC, TT_AUTH, TT_REQUEST };

/* CRC-32 as in zlib: start from 0, and every intermediate value is the CRC so far. */
uint32_t tt_crc32(uint32_t crc, uint8_t byte);
void tt_format_hex(char text[TT_HEX_DIGITS + 1], uint32_t value);

/* tt_request.c: bytes out. */
/* False if the exchange cannot be sent safely. */
bool tt_request_begin(tt_client *client);
/* Puts the next bytes in the buffer and returns their number: 0 when none are left. */
size_t tt_request_fill(tt_client *client);

/* tt_reply.c: bytes in. */
void tt_reply_begin(tt_client *client);
/* Reads the inbox until it is empty (TT_AGAIN) or there is something to report. */
tt_status tt_reply_read(tt_client *client, tt_piece *piece);

#endif
