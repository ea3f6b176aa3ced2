/* Timer 1 runs free at two counts a microsecond. The servos use its compare unit. */
#include <avr/interrupt.h>
#include <util/atomic.h>

#include "board.h"

static volatile uint32_t wraps;

ISR(TIMER1_OVF_vect) { wraps++; }

/* Timer 0 only wakes the main loop, every 400 us. */
EMPTY_INTERRUPT(TIMER0_COMPA_vect)

void clock_start(void) {
    TCCR0A = _BV(WGM01);
    TCCR0B = _BV(CS01) | _BV(CS00);
    OCR0A = 99;
    TIMSK0 = _BV(OCIE0A);
    TCCR1A = 0;
    TCCR1B = _BV(CS11);
    TIMSK1 = _BV(TOIE1);
}

uint32_t clock_now_us(void) {
    uint32_t high;
    uint16_t counts;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        counts = TCNT1;
        high = wraps + ((TIFR1 & _BV(TOV1)) && counts < 0x8000);
    }
    return high << 15 | counts >> 1;
}
