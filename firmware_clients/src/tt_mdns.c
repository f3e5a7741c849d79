/* One PTR query, repeated. Each answer is judged alone, because a server sends its SRV, TXT and
 * A records along with the PTR record. */
#include "tt_mdns.h"

#include "tt_dns.h"
#include "tt_txt.h"

#define FIRST_REPEAT_MS 250
#define SRV_PORT 4
#define SRV_HOST 6

/* A header with one question; the service's name; type PTR and class IN. */
static const uint8_t QUERY[] = "\0\0\0\0\0\1\0\0\0\0\0\0"
                               "\15_telnet-trans\4_tcp\5local\0"
                               "\0\14\0\1";
#define QUERY_SIZE (sizeof QUERY - 1)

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
           (instance == NULL || tt_span_is((tt_span){label + 1, label + 1 + *label}, instance));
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
        tt_span entries = {answer->bytes + txt.data, answer->bytes + txt.end};
        int match = tt_txt_match(&search->config, entries, &server);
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
    if (search->best_match != TT_MATCH_SURE && elapsed < config->timeout_ms) {
        return TT_MDNS_AGAIN;
    }
    if (search->best_match != TT_MATCH_NONE) {
        *server = search->best;
        return TT_MDNS_FOUND;
    }
    *server = config->fallback;
    return server->port != 0 ? TT_MDNS_FALLBACK : TT_MDNS_NOT_FOUND;
}
