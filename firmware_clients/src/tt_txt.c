#include "tt_txt.h"

#include "tt_dns.h"

#define PIVOT "en"

/* The best match among a server's pairs for the whole way, and for each half of a pivot. */
typedef struct {
    int direct, into_pivot, out_of_pivot;
} routes;

/* Moves past the word, in any letter case, if the text starts with it. */
static bool take(tt_span *text, const char *word)
{
    const uint8_t *at = text->at;
    for (; *word != '\0'; word++, at++) {
        /* A server writes a dot in its name as a hyphen. */
        uint8_t wanted = *word == '.' ? '-' : tt_dns_lower((uint8_t)*word);
        if (at == text->end || tt_dns_lower(*at) != wanted) {
            return false;
        }
    }
    text->at = at;
    return true;
}

bool tt_span_is(tt_span text, const char *word)
{
    return take(&text, word) && text.at == text.end;
}

/* Cuts off and returns the text before the separator. */
static tt_span take_until(tt_span *text, uint8_t separator)
{
    tt_span part = {text->at, text->at};
    while (text->at < text->end && *text->at++ != separator) {
        part.end++;
    }
    return part;
}

static int match_language(tt_span listed, const char *wanted)
{
    static const uint8_t any[] = {'a', 'u', 't', 'o'};
    if (wanted == NULL || tt_span_is((tt_span){any, any + sizeof any}, wanted)) {
        return TT_MATCH_SURE;
    }
    int match = TT_MATCH_NONE;
    for (;; listed.at++, wanted++) {
        uint8_t ours = *wanted == '-' ? '_' : tt_dns_lower((uint8_t)*wanted);
        uint8_t theirs = listed.at < listed.end ? tt_dns_lower(*listed.at) : 0;
        if (ours == 0 && theirs == 0) {
            return TT_MATCH_SURE;
        }
        if ((ours == 0 || ours == '_') && (theirs == 0 || theirs == '_')) {
            match = TT_MATCH_RELATED;
        }
        if (ours != theirs) {
            return match;
        }
    }
}

static void improve(int *best, int source_match, int target_match)
{
    int both = source_match < target_match ? source_match : target_match;
    *best = both > *best ? both : *best;
}

static void match_pairs(const tt_mdns_config *config, tt_span pairs, routes *found)
{
    while (pairs.at < pairs.end) {
        tt_span target = take_until(&pairs, ',');
        tt_span source = take_until(&target, '-');
        int source_match = match_language(source, config->source);
        int target_match = match_language(target, config->target);
        improve(&found->direct, source_match, target_match);
        improve(&found->into_pivot, source_match, match_language(target, PIVOT));
        improve(&found->out_of_pivot, match_language(source, PIVOT), target_match);
    }
}

int tt_txt_match(const tt_mdns_config *config, tt_span txt, tt_mdns_server *server)
{
    routes found = {.direct = config->target == NULL ? TT_MATCH_SURE : TT_MATCH_NONE};
    bool our_protocol = false;
    bool cut_short = false;
    while (txt.at < txt.end && *txt.at < txt.end - txt.at) {
        tt_span entry = {txt.at + 1, txt.at + 1 + *txt.at};
        txt.at = entry.end;
        our_protocol |= tt_span_is(entry, "proto=1");
        server->needs_key |= tt_span_is(entry, "auth=1");
        cut_short |= tt_span_is(entry, "more=1");
        if (take(&entry, "pairs")) {
            take_until(&entry, '=');
            match_pairs(config, entry, &found);
        }
    }
    if (!our_protocol) {
        return TT_MATCH_NONE;
    }
    if (found.direct != TT_MATCH_NONE) {
        return found.direct;
    }
    if (found.into_pivot != TT_MATCH_NONE && found.out_of_pivot != TT_MATCH_NONE) {
        return TT_MATCH_PIVOTED;
    }
    return cut_short ? TT_MATCH_UNLISTED : TT_MATCH_NONE;
}
