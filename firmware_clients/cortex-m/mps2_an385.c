/* Arm's MPS2 board with the AN385 Cortex-M3 image: start-up, a clock and two UARTs. */
#include "board.h"

#define CPU_HZ 25000000
#define BAUD 115200
#define TICK_MS 10

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xE000E010)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xE000E014)
#define NVIC_ENABLE (*(volatile uint32_t *)0xE000E100)
#define RESET_CONTROL (*(volatile uint32_t *)0xE000ED0C)

enum { SYSTICK_INTERRUPTS_ON_CPU_CLOCK = 7, REQUEST_RESET = 0x05FA0004 };
enum { TX_FULL = 1, RX_FULL = 2 };                        /* state */
enum { TX_ENABLE = 1, RX_ENABLE = 2, RX_INTERRUPTS = 8 }; /* control */
enum { RX_INTERRUPT = 2 };                                /* clear */
enum { FIRST_IRQ = 16, UART0_RX_IRQ = 0, UART1_RX_IRQ = 2 };

typedef struct {
    uint32_t data, state, control, clear, divider;
} uart_registers;

/* The UART holds a single byte, so its interrupt moves bytes to a ring. */
struct board_uart {
    volatile uart_registers *registers;
    uint8_t head, tail; /* wrap with the ring */
    uint8_t ring[256];
};

board_uart board_server_uart, board_console_uart;
static volatile uint32_t milliseconds;

static void fill_ring(board_uart *uart)
{
    uart->registers->clear = RX_INTERRUPT;
    while ((uart->registers->state & RX_FULL) && (uint8_t)(uart->head + 1) != uart->tail) {
        uart->ring[uart->head++] = (uint8_t)uart->registers->data;
    }
}

static void open_uart(board_uart *uart, uintptr_t address, int irq)
{
    uart->registers = (volatile uart_registers *)address;
    uart->registers->divider = CPU_HZ / BAUD;
    uart->registers->control = TX_ENABLE | RX_ENABLE | RX_INTERRUPTS;
    NVIC_ENABLE = 1u << irq;
}

void board_init(void)
{
    open_uart(&board_server_uart, 0x40004000, UART0_RX_IRQ);
    open_uart(&board_console_uart, 0x40005000, UART1_RX_IRQ);
    SYSTICK_RELOAD = CPU_HZ / 1000 * TICK_MS - 1;
    SYSTICK_CONTROL = SYSTICK_INTERRUPTS_ON_CPU_CLOCK;
}

void board_sleep(void)
{
    __asm__ volatile("wfi");
}

int board_send(void *context, const uint8_t *data, size_t size)
{
    board_uart *uart = context;
    size_t count = 0;
    while (count < size && !(uart->registers->state & TX_FULL)) {
        uart->registers->data = data[count++];
    }
    return (int)count;
}

int board_receive(void *context, uint8_t *data, size_t size)
{
    board_uart *uart = context;
    size_t count = 0;
    __asm__ volatile("cpsid i" ::: "memory");
    while (count < size && uart->tail != uart->head) {
        data[count++] = uart->ring[uart->tail++];
    }
    fill_ring(uart); /* a byte may have waited for room */
    __asm__ volatile("cpsie i" ::: "memory");
    return (int)count;
}

uint32_t board_now_ms(void *unused)
{
    (void)unused;
    return milliseconds;
}

static void on_tick(void)
{
    milliseconds += TICK_MS;
}

static void on_server_byte(void)
{
    fill_ring(&board_server_uart);
}

static void on_console_byte(void)
{
    fill_ring(&board_console_uart);
}

static void on_fault(void)
{
    RESET_CONTROL = REQUEST_RESET;
    for (;;) {
    }
}

/* From the linker script. */
extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[];
int main(void);

void on_reset(void)
{
    for (uint32_t *from = data_image, *to = data_start; to < data_end;) {
        *to++ = *from++;
    }
    for (uint32_t *to = bss_start; to < bss_end;) {
        *to++ = 0;
    }
    main();
    on_fault();
}

/* Exception 0 is the stack pointer, which the linker script puts before this table. */
#define VECTOR(exception) [(exception) - 1]
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    VECTOR(1) = on_reset,
    VECTOR(2) = on_fault,
    VECTOR(3) = on_fault,
    VECTOR(15) = on_tick,
    VECTOR(FIRST_IRQ + UART0_RX_IRQ) = on_server_byte,
    VECTOR(FIRST_IRQ + UART1_RX_IRQ) = on_console_byte,
};
