/* Reads DNS messages from strangers: every offset is checked here. Not part of the interface. */
#ifndef TT_DNS_H
#define TT_DNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TT_DNS_HEADER 12

enum { TT_DNS_A = 1, TT_DNS_PTR = 12, TT_DNS_TXT = 16, TT_DNS_SRV = 33 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
} tt_dns_message;

/* Offsets into a message. Zero it to start from the first record. */
typedef struct {
    size_t name, data, end;
} tt_dns_record;

static inline uint16_t tt_dns_u16(const uint8_t *bytes)
{
    return (uint16_t)((unsigned)bytes[0] << 8 | bytes[1]);
}

static inline uint8_t tt_dns_lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte + 'a' - 'A') : byte;
}

/* Moves to a response's next record of this type. Goodbyes (TTL 0) and cut records are left out. */
bool tt_dns_next(const tt_dns_message *message, uint16_t type, tt_dns_record *record);

/* The label at *at, behind any pointers: its length and then its bytes. Moves *at past it.
 * NULL if it is malformed. */
const uint8_t *tt_dns_label(const tt_dns_message *message, size_t *at);

/* Whether two names are the same but for letter case. */
bool tt_dns_same_name(const tt_dns_message *message, size_t at, const tt_dns_message *other,
                      size_t other_at);

#endif
