/* Carries a request through its exchanges: resynchronise, authenticate, ask.
 *
 * Each exchange sends all its bytes and then reads its reply, through the one buffer.
 * Every failure leaves the client out of step, even an error from the server: that error may
 * have been left on a module's line by an earlier connection, with the real reply behind it.
 */
#include "tt_internal.h"

/* LOGIN_OLD: the key was accepted before this request. */
enum { LOGIN_NONE, LOGIN_NEW, LOGIN_OLD };
enum { SENT, SEND_FAILED, SENDING };

static bool can_send(tt_client *client, uint8_t exchange)
{
    client->exchange = exchange;
    bool safe = tt_request_begin(client);
    client->exchange = TT_IDLE;
    return safe;
}

tt_status tt_init(tt_client *client, const tt_config *config)
{
    *client = (tt_client){0};
    client->config = *config;
    if (config->send == NULL || config->receive == NULL || config->now_ms == NULL ||
        config->buffer == NULL || config->buffer_size < TT_MIN_BUFFER ||
        (config->key != NULL && !can_send(client, TT_AUTH))) {
        return TT_ERR_ARGUMENT;
    }
    client->timeout_ms = config->timeout_ms != 0 ? config->timeout_ms : TT_DEFAULT_TIMEOUT_MS;
    /* A UART may hold half a request or reply from before this device was reset. */
    client->in_step = config->link == TT_LINK_TCP;
    client->token = config->now_ms(config->context);
    return TT_OK;
}

static tt_status begin_exchange(tt_client *client)
{
    if (!client->in_step) {
        client->exchange = TT_RESYNC;
    } else if (client->config.key != NULL && client->login == LOGIN_NONE) {
        client->exchange = TT_AUTH;
    } else {
        client->exchange = TT_REQUEST;
    }
    client->in_step = false;
    client->sending = SENDING;
    client->progressed = true;
    client->buffer_at = client->buffer_end = 0;
    tt_request_begin(client);
    tt_reply_begin(client);
    return TT_AGAIN;
}

static tt_status begin_request(tt_client *client, const char *command)
{
    bool initialised = client->timeout_ms != 0;
    client->command = command;
    client->error = TT_OK;
    if (client->login == LOGIN_NEW) {
        client->login = LOGIN_OLD;
    }
    return can_send(client, TT_REQUEST) && initialised ? begin_exchange(client) : TT_ERR_ARGUMENT;
}

tt_status tt_translate(tt_client *client, const tt_request *request)
{
    client->request = *request;
    return begin_request(client, NULL);
}

tt_status tt_command(tt_client *client, const char *command)
{
    return begin_request(client, command != NULL ? command : "");
}

static tt_status end_exchange(tt_client *client, tt_status status)
{
    bool goes_on = false;
    if (status == TT_OK) {
        goes_on = client->exchange != TT_REQUEST;
        client->in_step = true;
        if (client->exchange == TT_AUTH) {
            client->login = LOGIN_NEW;
        }
    } else if (status == TT_ERR_AUTH) {
        /* A module has reconnected without a word, and the new connection wants the key. */
        goes_on = client->login == LOGIN_OLD;
        client->login = LOGIN_NONE;
    }
    client->exchange = TT_IDLE;
    return goes_on ? begin_exchange(client) : status;
}

static void send_some(tt_client *client)
{
    const tt_config *config = &client->config;
    if (client->buffer_at == client->buffer_end) {
        client->buffer_at = 0;
        client->buffer_end = tt_request_fill(client);
        if (client->buffer_end == 0) {
            client->sending = SENT;
            return;
        }
    }
    int count = config->send(config->context, (const uint8_t *)config->buffer + client->buffer_at,
                             client->buffer_end - client->buffer_at);
    if (count > 0) {
        client->buffer_at += (size_t)count;
        client->progressed = true;
    } else if (count < 0) {
        client->sending = SEND_FAILED; /* a server that hangs up says why first, so read on */
        client->buffer_end = 0;
    }
}

static tt_status advance(tt_client *client, tt_piece *piece)
{
    const tt_config *config = &client->config;
    if (client->sending == SENDING) {
        send_some(client);
        return TT_AGAIN;
    }
    if (client->inbox_at == client->inbox_end) {
        int count = config->receive(config->context, client->inbox, sizeof client->inbox);
        if (count < 0) {
            return TT_ERR_LINK;
        }
        client->inbox_at = 0;
        client->inbox_end = (uint8_t)count;
    }
    return tt_reply_read(client, piece);
}

tt_status tt_poll(tt_client *client, tt_piece *piece)
{
    if (client->exchange == TT_IDLE) {
        return TT_ERR_STATE;
    }
    tt_status status = advance(client, piece);
    if (status > TT_OK) {
        uint32_t now = client->config.now_ms(client->config.context);
        if (client->progressed) {
            client->progressed = false;
            client->progress_ms = now;
        }
        if (now - client->progress_ms < client->timeout_ms) {
            return status;
        }
        status = client->sending == SEND_FAILED ? TT_ERR_LINK : TT_ERR_NO_REPLY;
    }
    /* The server's own reason stands even if its dot never came. */
    return end_exchange(client, client->error != TT_OK ? (tt_status)client->error : status);
}

const char *tt_advice(const tt_client *client)
{
    return client->error != TT_OK ? client->config.buffer : "";
}
