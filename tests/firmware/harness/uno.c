/* Runs a real Uno image in simavr at its true speed, and prints what its pins do.
 * Usage: uno IMAGE.elf [address of the servos' set points] */
#include <simavr/avr_adc.h>
#include <simavr/avr_extint.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "world.h"

#define CYCLES_PER_US 16
#define STEP_US 500
#define OPEN_PAD_US 15
#define COVERED_PAD_US 70
#define PINB 0x23
#define PORTC 0x28
#define TWSR 0xB9
#define TWCR 0xBC
#define ENDLESS_LOOP_AT 0x7000

static avr_t *avr;
static int pty;
static bool uart_has_room = true;
static double origin_s;
static uint8_t address, reg, written;

static double now_s(void) { return origin_s + avr->cycle / (CYCLES_PER_US * 1e6); }

static avr_irq_t *pin(char port, int number) { return avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(port), number); }

static avr_irq_t *uart(int which) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), which); }

static avr_irq_t *twi(int which) { return avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), which); }

static void send_byte(avr_irq_t *irq, uint32_t value, void *unused) { (void)!write(pty, &(uint8_t){value}, 1); }

static void note_room(avr_irq_t *irq, uint32_t value, void *room) { uart_has_room = room; }

static void watch_servos(avr_irq_t *irq, uint32_t levels, void *unused) {
    static avr_cycle_count_t rose[8];
    for (int number = 2; number < 8; number++) {
        if (levels >> number & 1) {
            if (!rose[number]) rose[number] = avr->cycle;
        } else if (rose[number]) {
            const double width_us = (double)(avr->cycle - rose[number]) / CYCLES_PER_US;
            printf("pulse %d %.6f %.1f\n", number, now_s() - width_us / 1e6, width_us);
            rose[number] = 0;
        }
    }
}

static avr_cycle_count_t pad_charged(avr_t *avr, avr_cycle_count_t when, void *number) {
    avr_raise_irq(pin('D', (long)number), 1);
    return 0;
}

static void watch_pads(avr_irq_t *irq, uint32_t directions, void *unused) {
    static double scanned_s;
    const bool charging = !(directions & 0xFC);
    for (long number = 2; number < 8; number++) {
        const int charge_us = hand.holes >> (number - 2) & 1 ? COVERED_PAD_US : OPEN_PAD_US;
        avr_raise_irq(pin('D', number), 0);
        if (charging) avr_cycle_timer_register(avr, charge_us * CYCLES_PER_US, pad_charged, (void *)number);
    }
    if (charging && now_s() - scanned_s > 0.0015) printf("scan %.6f\n", scanned_s = now_s());
}

/* simavr 1.6 acknowledges an address with the status for data. */
static void mend_status(avr_irq_t *irq, uint32_t status, void *unused) {
    if (!written && status == 0x28) avr->data[TWSR] = 0x18;
}

/* Nor does it clear the flag that is written with a one. */
static void mend_flag(avr_t *avr, avr_io_addr_t at, uint8_t value, void *unused) { avr->data[at] &= ~(value & 0x80); }

static void answer_i2c(avr_irq_t *irq, uint32_t value, void *unused) {
    SimulatedSensor *sensor = world_sensor(now_s());
    const avr_twi_msg_irq_t message = {.u.v = value};
    if (message.u.twi.msg & TWI_COND_START) address = message.u.twi.addr, written = 0;
    if (!simulated_answers(sensor, address >> 1) || message.u.twi.msg & TWI_COND_STOP) return;
    if (message.u.twi.msg & TWI_COND_READ) {
        avr_raise_irq(twi(TWI_IRQ_INPUT), avr_twi_irq_msg(TWI_COND_READ, address, simulated_read(sensor, reg++)));
        return;
    }
    avr_raise_irq(twi(TWI_IRQ_INPUT), avr_twi_irq_msg(TWI_COND_ACK, address, 1));
    if (!(message.u.twi.msg & TWI_COND_WRITE)) return;
    if (written++)
        simulated_write(sensor, reg, message.u.twi.data);
    else
        reg = message.u.twi.data;
}

static void watch_set_points(const uint8_t *now) {
    static uint8_t before[12];
    for (int output = 0; output < 6; output++)
        if (memcmp(now + 2 * output, before + 2 * output, 2))
            printf("set %d %.6f %d\n", output + 2, now_s(), now[2 * output] | now[2 * output + 1] << 8);
    memcpy(before, now, sizeof before);
}

static void skip_ahead(avr_t *avr, avr_cycle_count_t cycles) {}

static void follow_the_hand(void) {
    world_take_orders(STEP_US);
    if (hand.reset) {
        avr_reset(avr);
        (void)!write(pty, "rst:0x1 (POWERON_RESET)\r\n\xC0\xFF", 27);
    }
    if (hand.hang && avr->sreg[S_I]) avr->pc = ENDLESS_LOOP_AT, avr->state = cpu_Running, hand.hang = 0;
    hand.reset = 0;
    const int buttons = (hand.stop ? 0 : 1) + (hand.go ? 0 : 2);
    avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('B'), &(avr_ioport_external_t){'B', 3, buttons});
    for (int number = 0; number < 2; number++) avr_raise_irq(pin('B', number), buttons >> number & 1);
    /* A reset clears the register, and simavr does not raise a level twice. */
    avr->data[PINB] = (avr->data[PINB] & ~3) | buttons;
    /* With no pull-up, an empty pin may float anywhere, as here at the level of a sensor at rest. */
    const int empty_mv = avr->data[PORTC] & 1 ? 5000 : 2500;
    avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0), simulated_millivolts(world_sensor(now_s()), empty_mv));
    /* A reset turns these back on: polling of D2 and D3 in every cycle, simavr's own console, and its naps. */
    for (int line = 0; line < 2; line++) avr_extint_set_strict_lvl_trig(avr, line, 0);
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &(uint32_t){0});
}

int main(int count, char **arguments) {
    elf_firmware_t image = {0};
    if (elf_read_firmware(arguments[1], &image)) return 1;
    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    avr_load_firmware(avr, &image);
    avr->frequency = CYCLES_PER_US * 1000000;
    avr->vcc = avr->avcc = avr->aref = 5000;
    memcpy(avr->flash + ENDLESS_LOOP_AT, "\xFF\xCF", 2);
    avr_irq_register_notify(uart(UART_IRQ_OUTPUT), send_byte, NULL);
    avr_irq_register_notify(uart(UART_IRQ_OUT_XON), note_room, "yes");
    avr_irq_register_notify(uart(UART_IRQ_OUT_XOFF), note_room, NULL);
    avr_irq_register_notify(twi(TWI_IRQ_OUTPUT), answer_i2c, NULL);
    avr_irq_register_notify(twi(TWI_IRQ_STATUS), mend_status, NULL);
    avr_register_io_write(avr, TWCR, mend_flag, NULL);
    avr->sleep = skip_ahead;
    if (strstr(arguments[1], "uno-flute"))
        avr_irq_register_notify(pin('D', IOPORT_IRQ_DIRECTION_ALL), watch_pads, NULL);
    else
        avr_irq_register_notify(pin('D', IOPORT_IRQ_REG_PORT), watch_servos, NULL);
    pty = world_start();
    origin_s = world_now_s();
    for (;;) {
        follow_the_hand();
        for (uint8_t byte; uart_has_room && read(pty, &byte, 1) == 1;) avr_raise_irq(uart(UART_IRQ_INPUT), byte);
        for (const avr_cycle_count_t end = avr->cycle + STEP_US * CYCLES_PER_US; avr->cycle < end;)
            if (avr_run(avr) == cpu_Crashed) return 1;
        if (count > 2) watch_set_points(avr->data + atoi(arguments[2]));
        const double ahead_s = now_s() - world_now_s();
        if (ahead_s > 0) usleep(ahead_s * 1e6);
        /* Racing to make up for a long stall would look to the board like a silent host. */
        if (ahead_s < -0.05) origin_s -= ahead_s;
    }
}
