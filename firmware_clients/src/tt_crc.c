#include "tt_internal.h"

/* Bit by bit: a table would be half the size of the whole library. */
uint32_t tt_crc32(uint32_t crc, uint8_t byte)
{
    crc = ~crc ^ byte;
    for (int bit = 0; bit < 8; bit++) {
        crc = (crc >> 1) ^ ((crc & 1) ? UINT32_C(0xEDB88320) : 0);
    }
    return ~crc;
}

void tt_format_hex(char text[TT_HEX_DIGITS + 1], uint32_t value)
{
    text[TT_HEX_DIGITS] = '\0';
    for (int at = TT_HEX_DIGITS - 1; at >= 0; at--, value >>= 4) {
        int digit = (int)(value & 0xF);
        text[at] = (char)(digit < 10 ? '0' + digit : 'a' + digit - 10);
    }
}
