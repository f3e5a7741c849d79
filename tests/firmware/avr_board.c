/* An Arduino Mega under simavr. Serial is standard input and output; Serial1 is a device.
 *
 *   avr_board SKETCH.elf DEVICE
 */
#define _DEFAULT_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

#define CPU_HZ 16000000
/* One byte in 3 ms is slower than the sketch's UARTs, so the simulator's queue cannot overflow. */
#define STEP_MS 3

typedef struct {
    int from, to;
    avr_irq_t *input;
} wire;

static void on_byte(avr_irq_t *irq, uint32_t value, void *context)
{
    (void)irq;
    assert(write(((wire *)context)->to, &(uint8_t){(uint8_t)value}, 1) == 1);
}

static void attach(avr_t *chip, char uart, wire *to_host)
{
    avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS(uart), &(uint32_t){0}); /* no logging or sleeping */
    to_host->input = avr_io_getirq(chip, AVR_IOCTL_UART_GETIRQ(uart), UART_IRQ_INPUT);
    avr_irq_register_notify(avr_io_getirq(chip, AVR_IOCTL_UART_GETIRQ(uart), UART_IRQ_OUTPUT),
                            on_byte, to_host);
}

int main(int count, char **words)
{
    assert(count == 3);
    int device = open(words[2], O_RDWR | O_NOCTTY);
    wire wires[] = {{STDIN_FILENO, dup(STDOUT_FILENO), NULL}, {device, device, NULL}};
    dup2(STDERR_FILENO, STDOUT_FILENO); /* simavr's own messages */

    elf_firmware_t sketch = {0};
    assert(device >= 0 && elf_read_firmware(words[1], &sketch) == 0);
    sketch.frequency = CPU_HZ;
    avr_t *chip = avr_make_mcu_by_name("atmega2560");
    avr_init(chip);
    avr_load_firmware(chip, &sketch);
    attach(chip, '0', &wires[0]);
    attach(chip, '1', &wires[1]);

    for (;;) {
        for (avr_cycle_count_t end = chip->cycle + CPU_HZ / 1000 * STEP_MS; chip->cycle < end;) {
            assert(avr_run(chip) != cpu_Crashed);
        }
        /* Waiting here keeps the sketch's clock slower than the server's, and spares the CPU. */
        struct pollfd ready[] = {{wires[0].from, POLLIN, 0}, {wires[1].from, POLLIN, 0}};
        poll(ready, 2, 3 * STEP_MS);
        for (int index = 0; index < 2; index++) {
            uint8_t byte;
            if (ready[index].revents == 0) {
                continue;
            }
            if (read(wires[index].from, &byte, 1) != 1) {
                return 0;
            }
            avr_raise_irq(wires[index].input, byte);
        }
    }
}
