#include "telnet_trans.h"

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
