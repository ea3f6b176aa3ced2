#include <avr/eeprom.h>
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <avr/wdt.h>

#include "board.h"

#define STOP_PIN _BV(PB0)
#define GO_PIN _BV(PB1)
#define LAMP_PIN _BV(PB5)

static Device device;
static uint8_t stored[STORED_BYTES];

/* An EEPROM byte takes 3 ms, so one is written at a time and nothing waits. */
static void store_a_little(void) {
    static uint8_t done = STORED_BYTES;
    if (device.must_store) {
        device.must_store = false;
        stored_write(&device.stored, stored);
        done = 0;
    }
    if (done < STORED_BYTES && eeprom_is_ready()) {
        eeprom_update_byte((uint8_t *)(uint16_t)done, stored[done]);
        done++;
    }
}

int main(void) {
    MCUSR = 0;
    wdt_enable(WDTO_60MS);
    PORTB = STOP_PIN | GO_PIN;
    DDRB = LAMP_PIN;
    eeprom_read_block(stored, 0, STORED_BYTES);
    clock_start();
    uart_start();
    sei();
    device_init(&device, ROLE, stored, clock_now_us());
    if (ROLE == FLUTE)
        sensors_start();
    else
        servos_start();
    for (;;) {
        uint8_t byte;
        const bool received = uart_take(&byte);
        if (received) device_receive(&device, byte, clock_now_us());
        const uint32_t stepped_us = device.stepped_us;
        device_tick(&device, (Buttons){!(PINB & STOP_PIN), !(PINB & GO_PIN)}, clock_now_us());
        if (ROLE == FLUTE) {
            sensors_poll(&device);
        } else if (device.stepped_us != stepped_us) {
            servos_follow(&device);
            PORTB = STOP_PIN | GO_PIN | (device.gloves.latch == ARMED ? LAMP_PIN : 0);
        }
        uart_send_one(&device.outbox);
        store_a_little();
        wdt_reset();
        if (!received) sleep_mode();
    }
}
