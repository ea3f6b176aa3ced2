/* Each 20 ms frame has six slots, and one servo's pulse in each, which also spreads their current. */
#include <avr/interrupt.h>
#include <util/atomic.h>

#include "board.h"

#define SLOT_COUNTS 6667

static volatile uint16_t pulses_us[FINGERS];

ISR(TIMER1_COMPA_vect) {
    static uint8_t pin = _BV(FIRST_PIN), output;
    static uint16_t width_counts;
    if (!width_counts && (width_counts = 2 * pulses_us[output])) {
        PORTD |= pin;
        OCR1A += width_counts;
        return;
    }
    PORTD &= ~SIX_PINS;
    OCR1A += SLOT_COUNTS - width_counts;
    width_counts = 0;
    output = output == FINGERS - 1 ? 0 : output + 1;
    pin = _BV(FIRST_PIN) << output;
}

void servos_start(void) {
    DDRD |= SIX_PINS;
    OCR1A = TCNT1 + SLOT_COUNTS;
    TIMSK1 |= _BV(OCIE1A);
}

void servos_follow(const Device *device) {
    for (uint8_t output = 0; output < FINGERS; output++) {
        const uint16_t pulse_us = device_pulse_us(device, output);
        ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { pulses_us[output] = pulse_us; }
    }
}
