#include "tt_dns.h"

#define RESPONSE_FLAG 0x80
#define POINTER 0xC0
#define LONGEST_LABEL 63
/* Ours have four labels. These two bounds end any loop of pointers. */
#define MOST_LABELS 16
#define MOST_POINTERS 8
#define QUESTION_FIELDS 4 /* type, class */
#define RECORD_FIELDS 10  /* type, class, TTL, data length */

static bool holds(const tt_dns_message *message, size_t at, size_t count)
{
    return at <= message->size && count <= message->size - at;
}

/* Moves *at past a name and the fixed fields that follow it. */
static bool skip_entry(const tt_dns_message *message, size_t *at, size_t fields)
{
    while (holds(message, *at, 1)) {
        uint8_t length = message->bytes[*at];
        *at += length >= POINTER ? 2 : 1 + (size_t)length;
        if (length == 0 || length >= POINTER) {
            *at += fields;
            return *at <= message->size;
        }
    }
    return false;
}

bool tt_dns_next(const tt_dns_message *message, uint16_t type, tt_dns_record *record)
{
    if (message->size < TT_DNS_HEADER || !(message->bytes[2] & RESPONSE_FLAG)) {
        return false;
    }
    if (record->end == 0) {
        record->end = TT_DNS_HEADER;
        for (uint16_t questions = tt_dns_u16(message->bytes + 4); questions > 0; questions--) {
            if (!skip_entry(message, &record->end, QUESTION_FIELDS)) {
                return false;
            }
        }
    }
    for (;;) {
        record->name = record->data = record->end;
        if (!skip_entry(message, &record->data, RECORD_FIELDS)) {
            return false;
        }
        const uint8_t *fields = message->bytes + record->data - RECORD_FIELDS;
        uint16_t length = tt_dns_u16(fields + 8);
        if (!holds(message, record->data, length)) {
            return false;
        }
        record->end = record->data + length;
        bool alive = tt_dns_u16(fields + 4) != 0 || tt_dns_u16(fields + 6) != 0;
        if (alive && tt_dns_u16(fields) == type) {
            return true;
        }
    }
}

const uint8_t *tt_dns_label(const tt_dns_message *message, size_t *at)
{
    for (int pointers = 0; pointers < MOST_POINTERS && holds(message, *at, 1); pointers++) {
        const uint8_t *label = message->bytes + *at;
        if (*label <= LONGEST_LABEL) {
            *at += 1 + (size_t)*label;
            return *at <= message->size ? label : NULL;
        }
        if (*label < POINTER || !holds(message, *at, 2)) {
            break;
        }
        *at = tt_dns_u16(label) & 0x3FFF;
    }
    return NULL;
}

bool tt_dns_same_name(const tt_dns_message *message, size_t at, const tt_dns_message *other,
                      size_t other_at)
{
    for (int labels = 0; labels < MOST_LABELS; labels++) {
        const uint8_t *label = tt_dns_label(message, &at);
        const uint8_t *other_label = tt_dns_label(other, &other_at);
        if (label == NULL || other_label == NULL || *label != *other_label) {
            return false;
        }
        if (*label == 0) {
            return true;
        }
        for (int index = 1; index <= *label; index++) {
            if (tt_dns_lower(label[index]) != tt_dns_lower(other_label[index])) {
                return false;
            }
        }
    }
    return false;
}
