/* Conveniences that a build may leave out. */
#include "tt_internal.h"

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
            client->exchange = TT_IDLE;
            status = TT_ERR_SPACE;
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

#define NAME(status) \
    case TT_##status: \
        return #status

const char *tt_status_name(tt_status status)
{
    switch (status) {
        NAME(OK);
        NAME(AGAIN);
        NAME(TEXT);
        NAME(NOTE);
        NAME(ERR_SYNTAX);
        NAME(ERR_AUTH);
        NAME(ERR_LANG);
        NAME(ERR_CONTENT);
        NAME(ERR_BUSY);
        NAME(ERR_TIMEOUT);
        NAME(ERR_MODEL);
        NAME(ERR_UNKNOWN);
        NAME(ERR_ARGUMENT);
        NAME(ERR_STATE);
        NAME(ERR_LINK);
        NAME(ERR_NO_REPLY);
        NAME(ERR_DAMAGED);
        NAME(ERR_SPACE);
    }
    return "ERR_UNKNOWN";
}
