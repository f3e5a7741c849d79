/* Judges a server by its TXT record. Not part of the interface. */
#ifndef TT_TXT_H
#define TT_TXT_H

#include "tt_mdns.h"

/* From worst to best. RELATED is the same language with another script or region. */
enum { TT_MATCH_NONE, TT_MATCH_UNLISTED, TT_MATCH_PIVOTED, TT_MATCH_RELATED, TT_MATCH_SURE };

typedef struct {
    const uint8_t *at, *end;
} tt_span;

/* Whether the text is this word, in any letter case. */
bool tt_span_is(tt_span text, const char *word);

/* How well the server suits the wanted pair. Sets needs_key. */
int tt_txt_match(const tt_mdns_config *config, tt_span txt, tt_mdns_server *server);

#endif
