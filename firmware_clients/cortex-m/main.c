/* Translates each line typed on the console UART, through a server on the other UART.
 * The translation streams through a 64-byte buffer, and a status line follows it. */
#include "board.h"
#include "telnet_trans.h"

#ifndef SOURCE
#define SOURCE "en"
#endif
#ifndef TARGET
#define TARGET "de"
#endif
#ifndef LINK
#define LINK TT_LINK_SERIAL
#endif
#ifndef KEY
#define KEY NULL
#endif

static void print(const char *text)
{
    while (*text != '\0') {
        text += board_send(&board_console_uart, (const uint8_t *)text, 1);
    }
}

/* Returns the length of the next line that is not blank. It is more than size if it did not fit. */
static size_t read_line(char *line, size_t size)
{
    size_t length = 0;
    for (;;) {
        uint8_t byte;
        if (board_receive(&board_console_uart, &byte, 1) == 0) {
            board_sleep();
        } else if (byte != '\r' && byte != '\n') {
            if (length++ < size) {
                line[length - 1] = (char)byte;
            }
        } else if (length > 0) {
            return length;
        }
    }
}

/* This program has nothing else to do, so it sleeps whenever the server is silent. */
static int receive_or_sleep(void *uart, uint8_t *data, size_t size)
{
    int count = board_receive(uart, data, size);
    if (count == 0) {
        board_sleep();
    }
    return count;
}

static tt_status print_translation(tt_client *client, const char *text, size_t length)
{
    tt_request request = {.source = SOURCE, .target = TARGET, .text = text, .length = length};
    tt_status status = tt_translate(client, &request);
    while (status > TT_OK) {
        tt_piece piece;
        status = tt_poll(client, &piece);
        if (status == TT_TEXT) {
            print(piece.text);
            print(piece.ends_line ? "\r\n" : "");
        }
    }
    return status;
}

int main(void)
{
    static char line[512], buffer[64];
    static tt_client client;
    const tt_config config = {
        .send = board_send,
        .receive = receive_or_sleep,
        .now_ms = board_now_ms,
        .context = &board_server_uart,
        .buffer = buffer,
        .buffer_size = sizeof buffer,
        .link = LINK,
        .key = KEY,
    };
    board_init();
    tt_status status = tt_init(&client, &config);
    for (;;) {
        print("[");
        print(tt_status_name(status));
        print("]\r\n");
        size_t length = read_line(line, sizeof line);
        status = length <= sizeof line ? print_translation(&client, line, length) : TT_ERR_SPACE;
    }
}
