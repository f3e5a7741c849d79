/* One PTR query, repeated. Each answer is judged alone, because a server sends its SRV, TXT and
 * A records along with the PTR record. */
#include "tt_mdns.h"

#include "tt_dns.h"

#define FIRST_REPEAT_MS 250
#define SRV_PORT 4
#define SRV_HOST 6

enum { MATCH_NONE, MATCH_MAYBE, MATCH_SURE };

/* A header with one question; the service's name; type PTR and class IN. */
static const uint8_t QUERY[] = "\0\0\0\0\0\1\0\0\0\0\0\0"
                               "\15_telnet-trans\4_tcp\5local\0"
                               "\0\14\0\1";
#define QUERY_SIZE (sizeof QUERY - 1)

typedef struct {
    const uint8_t *at, *end;
} span;

/* Moves past the word, in any letter case, if the text starts with it. */
static bool take(span *text, const char *word)
{
    const uint8_t *at = text->at;
    for (; *word != '\0'; word++, at++) {
        if (at == text->end || tt_dns_lower(*at) != tt_dns_lower((uint8_t)*word)) {
            return false;
        }
    }
    text->at = at;
    return true;
}

static bool is(span text, const char *word)
{
    return take(&text, word) && text.at == text.end;
}

/* Cuts off and returns the text before the separator. */
static span take_until(span *text, uint8_t separator)
{
    span part = {text->at, text->at};
    while (text->at < text->end && *text->at++ != separator) {
        part.end++;
    }
    return part;
}

/* SURE for the same code, MAYBE for the same language with another script or region. */
static int match_language(span listed, const char *wanted)
{
    if (wanted == NULL) {
        return MATCH_SURE;
    }
    int match = MATCH_NONE;
    for (;; listed.at++, wanted++) {
        uint8_t ours = *wanted == '-' ? '_' : tt_dns_lower((uint8_t)*wanted);
        uint8_t theirs = listed.at < listed.end ? tt_dns_lower(*listed.at) : 0;
        if (ours == 0 && theirs == 0) {
            return MATCH_SURE;
        }
        if ((ours == 0 || ours == '_') && (theirs == 0 || theirs == '_')) {
            match = MATCH_MAYBE;
        }
        if (ours != theirs) {
            return match;
        }
    }
}

static int match_pairs(const tt_mdns_config *config, span pairs, int best)
{
    while (pairs.at < pairs.end) {
        span pair = take_until(&pairs, ',');
        int source = match_language(take_until(&pair, '-'), config->source);
        int target = match_language(pair, config->target);
        int both = source < target ? source : target;
        best = both > best ? both : best;
    }
    return best;
}

static int match_txt(const tt_mdns_config *config, span txt, tt_mdns_server *server)
{
    int match = config->target == NULL ? MATCH_SURE : MATCH_NONE;
    bool our_protocol = false;
    while (txt.at < txt.end && *txt.at < txt.end - txt.at) {
        span entry = {txt.at + 1, txt.at + 1 + *txt.at};
        txt.at = entry.end;
        if (is(entry, "proto=1")) {
            our_protocol = true;
        } else if (is(entry, "auth=1")) {
            server->needs_key = true;
        } else if (is(entry, "more=1") && match == MATCH_NONE) {
            match = MATCH_MAYBE;
        } else if (take(&entry, "pairs")) {
            take_until(&entry, '=');
            match = match_pairs(config, entry, match);
        }
    }
    return our_protocol ? match : MATCH_NONE;
}

static bool next_named(const tt_dns_message *answer, uint16_t type, size_t name,
                       tt_dns_record *record)
{
    while (tt_dns_next(answer, type, record)) {
        if (tt_dns_same_name(answer, record->name, answer, name)) {
            return true;
        }
    }
    return false;
}

/* The sender's address if the host lists it or lists none, or else the first that it lists. */
static bool pick_address(const tt_dns_message *answer, size_t host, const uint8_t sender[4],
                         uint8_t address[4])
{
    const uint8_t *picked = sender;
    tt_dns_record record = {0, 0, 0};
    while (next_named(answer, TT_DNS_A, host, &record)) {
        const uint8_t *listed = answer->bytes + record.data;
        if (record.end - record.data == 4 &&
            (picked == sender || (tt_dns_u16(listed) == tt_dns_u16(sender) &&
                                  tt_dns_u16(listed + 2) == tt_dns_u16(sender + 2)))) {
            picked = listed;
        }
    }
    for (int index = 0; index < 4; index++) {
        address[index] = picked[index];
    }
    return address[0] != 0;
}

static bool is_wanted_instance(const tt_dns_message *answer, size_t name, const char *instance)
{
    const tt_dns_message query = {QUERY, QUERY_SIZE};
    const uint8_t *label = tt_dns_label(answer, &name);
    return label != NULL && tt_dns_same_name(answer, name, &query, TT_DNS_HEADER) &&
           (instance == NULL || is((span){label + 1, label + 1 + *label}, instance));
}

static void judge(tt_mdns *search, const tt_dns_message *answer, const uint8_t sender[4])
{
    tt_dns_record srv = {0, 0, 0};
    while (tt_dns_next(answer, TT_DNS_SRV, &srv)) {
        tt_dns_record txt = {0, 0, 0};
        if (srv.end - srv.data <= SRV_HOST ||
            !is_wanted_instance(answer, srv.name, search->config.instance) ||
            !next_named(answer, TT_DNS_TXT, srv.name, &txt)) {
            continue;
        }
        tt_mdns_server server = {.port = tt_dns_u16(answer->bytes + srv.data + SRV_PORT)};
        span entries = {answer->bytes + txt.data, answer->bytes + txt.end};
        int match = match_txt(&search->config, entries, &server);
        if (match > search->best_match && server.port != 0 &&
            pick_address(answer, srv.data + SRV_HOST, sender, server.address)) {
            search->best = server;
            search->best_match = (uint8_t)match;
        }
    }
}

/* Responders ignore a query that is the same as one in the last second, so the ID varies. */
static void send_query(tt_mdns *search)
{
    const tt_mdns_config *config = &search->config;
    for (size_t at = 0; at < QUERY_SIZE; at++) {
        config->buffer[at] = QUERY[at];
    }
    search->query_id++;
    config->buffer[0] = (uint8_t)(search->query_id >> 8);
    config->buffer[1] = (uint8_t)search->query_id;
    config->send(config->context, config->buffer, QUERY_SIZE);
}

tt_mdns_status tt_mdns_start(tt_mdns *search, const tt_mdns_config *config)
{
    *search = (tt_mdns){.config = *config};
    if (config->send == NULL || config->receive == NULL || config->now_ms == NULL ||
        config->buffer == NULL || config->buffer_size < TT_MDNS_MIN_BUFFER) {
        search->config.buffer = NULL; /* so that polling is refused too */
        return TT_MDNS_ERR_ARGUMENT;
    }
    if (config->timeout_ms == 0) {
        search->config.timeout_ms = TT_MDNS_DEFAULT_TIMEOUT_MS;
    }
    search->started_ms = config->now_ms(config->context);
    search->query_id = (uint16_t)search->started_ms;
    return TT_MDNS_AGAIN;
}

tt_mdns_status tt_mdns_poll(tt_mdns *search, tt_mdns_server *server)
{
    const tt_mdns_config *config = &search->config;
    if (config->buffer == NULL) {
        return TT_MDNS_ERR_ARGUMENT;
    }
    uint32_t elapsed = config->now_ms(config->context) - search->started_ms;
    if (elapsed >= search->next_query_ms) {
        search->next_query_ms = 2 * elapsed + FIRST_REPEAT_MS;
        send_query(search);
    }
    uint8_t sender[4] = {0, 0, 0, 0};
    int size = config->receive(config->context, config->buffer, config->buffer_size, sender);
    if (size > 0) {
        judge(search, &(tt_dns_message){config->buffer, (size_t)size}, sender);
    }
    if (search->best_match != MATCH_SURE && elapsed < config->timeout_ms) {
        return TT_MDNS_AGAIN;
    }
    if (search->best_match != MATCH_NONE) {
        *server = search->best;
        return TT_MDNS_FOUND;
    }
    *server = config->fallback;
    return server->port != 0 ? TT_MDNS_FALLBACK : TT_MDNS_NOT_FOUND;
}
