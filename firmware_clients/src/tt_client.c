/* Carries a request through its exchanges: resynchronise, authenticate, ask.
 *
 * Each exchange sends all its bytes and then reads its reply, through the one buffer.
 * Every failure leaves the client out of step, even an error from the server: that error may
 * have been left on a module's line by an earlier connection, with the real reply behind it.
 */
#include "tt_internal.h"

tt_status tt_init(tt_client *client, const tt_config *config)
{
    *client = (tt_client){.config = *config};
    if (config->send == NULL || config->receive == NULL || config->now_ms == NULL ||
        config->buffer == NULL || config->buffer_size < TT_MIN_BUFFER ||
        !tt_is_argument(config->key, false)) {
        client->config.buffer = NULL; /* so that every request is refused too */
        return TT_ERR_ARGUMENT;
    }
    if (client->config.timeout_ms == 0) {
        client->config.timeout_ms = TT_DEFAULT_TIMEOUT_MS;
    }
    /* A UART may hold half a request or reply from before this device was reset. */
    client->in_step = config->link == TT_LINK_TCP;
    client->token = config->now_ms(config->context);
    return TT_OK;
}

static tt_status begin_exchange(tt_client *client)
{
    if (!client->in_step) {
        client->exchange = TT_RESYNC;
    } else if (client->config.key != NULL && !client->authenticated) {
        client->exchange = TT_AUTH;
    } else {
        client->exchange = TT_REQUEST;
    }
    client->in_step = false;
    client->sending = true;
    client->send_failed = false;
    client->buffer_at = client->buffer_end = 0;
    tt_request_begin(client);
    tt_reply_begin(client);
    tt_note_progress(client);
    return TT_AGAIN;
}

static tt_status begin_request(tt_client *client, bool valid)
{
    client->exchange = TT_IDLE;
    client->error = TT_OK;
    client->key_sent = false;
    return valid && client->config.buffer != NULL ? begin_exchange(client) : TT_ERR_ARGUMENT;
}

tt_status tt_translate(tt_client *client, const tt_request *request)
{
    client->request = *request;
    client->command = NULL;
    return begin_request(client, tt_is_request(request));
}

tt_status tt_command(tt_client *client, const char *command)
{
    client->command = command;
    return begin_request(client, command != NULL && tt_is_argument(command, false));
}

static tt_status end_exchange(tt_client *client, tt_status status)
{
    uint8_t exchange = client->exchange;
    client->exchange = TT_IDLE;
    client->in_step = status == TT_OK;
    if (exchange == TT_AUTH) {
        client->key_sent = true;
        client->authenticated = status == TT_OK;
    }
    /* A module has reconnected without a word, and the new connection wants the key. */
    bool key_lapsed = status == TT_ERR_AUTH && client->authenticated && !client->key_sent;
    if (status == TT_ERR_AUTH) {
        client->authenticated = false;
    }
    bool goes_on = key_lapsed || (status == TT_OK && exchange != TT_REQUEST);
    return goes_on ? begin_exchange(client) : status;
}

static bool fill_inbox(tt_client *client)
{
    const tt_config *config = &client->config;
    int count = config->receive(config->context, client->inbox, sizeof client->inbox);
    client->inbox_at = 0;
    client->inbox_end = count > 0 ? (uint8_t)count : 0;
    return count > 0 || (count == 0 && !client->send_failed);
}

static void send_some(tt_client *client)
{
    const tt_config *config = &client->config;
    int count = 0;
    if (client->buffer_at < client->buffer_end) {
        count = config->send(config->context, (const uint8_t *)config->buffer + client->buffer_at,
                             client->buffer_end - client->buffer_at);
    }
    if (count > 0) {
        client->buffer_at += (size_t)count;
        tt_note_progress(client);
    }
    if (client->buffer_at == client->buffer_end) {
        client->buffer_at = 0;
        client->buffer_end = tt_request_fill(client);
    }
    /* A server that hangs up says why first, so read on. */
    client->send_failed = count < 0;
    if (client->send_failed || client->buffer_end == 0) {
        client->sending = false;
        client->buffer_end = 0;
    }
}

static tt_status advance(tt_client *client, tt_piece *piece)
{
    if (client->sending) {
        /* What comes before PING is out is stale, and the server may not read until it is gone. */
        if (client->exchange == TT_RESYNC) {
            fill_inbox(client);
            client->inbox_end = 0;
        }
        send_some(client);
        return TT_AGAIN;
    }
    if (client->inbox_at == client->inbox_end && !fill_inbox(client)) {
        return TT_ERR_LINK;
    }
    return tt_reply_read(client, piece);
}

tt_status tt_poll(tt_client *client, tt_piece *piece)
{
    const tt_config *config = &client->config;
    if (client->exchange == TT_IDLE) {
        return TT_ERR_STATE;
    }
    tt_status status = advance(client, piece);
    if (status > TT_OK) {
        uint32_t waited = config->now_ms(config->context) - client->progress_ms;
        if (waited < config->timeout_ms) {
            return status;
        }
        status = TT_ERR_NO_REPLY;
    }
    /* The server's own reason stands even if its dot never came. */
    return end_exchange(client, client->error != TT_OK ? (tt_status)client->error : status);
}

tt_status tt_collect(tt_client *client, char *output, size_t output_size)
{
    tt_piece piece;
    tt_status status;
    size_t length = 0;
    while ((status = tt_poll(client, &piece)) > TT_OK) {
        if (status != TT_TEXT) {
            continue;
        }
        if (piece.length >= output_size - length) {
            status = end_exchange(client, TT_ERR_SPACE);
            break;
        }
        for (size_t at = 0; at < piece.length; at++) {
            output[length++] = piece.text[at];
        }
        if (piece.ends_line) {
            output[length++] = '\n';
        }
    }
    if (output_size != 0) {
        output[status == TT_OK && length != 0 ? length - 1 : 0] = '\0';
    }
    return status;
}

const char *tt_advice(const tt_client *client)
{
    return client->error != TT_OK ? client->config.buffer : "";
}
