/* What the example needs from a board. Port these five functions to yours. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

typedef struct board_uart board_uart;
extern board_uart board_server_uart, board_console_uart;

void board_init(void);
void board_sleep(void); /* until the next interrupt */

/* The client's callbacks. The context is a board_uart. None of them waits. */
int board_send(void *uart, const uint8_t *data, size_t size);
int board_receive(void *uart, uint8_t *data, size_t size);
uint32_t board_now_ms(void *unused);

#endif
