/* The flute's holes and the pins of its breath sensor: I2C for a barometer, and A0 for an MPXV7002. */
#include <util/atomic.h>
#include <util/twi.h>

#include "board.h"
#include "bytes.h"

#define TOUCH_SAMPLES 128
#define TOUCH_ROUNDS 2
#define ANALOGUE_ROUNDS 4
#define MILLIVOLTS(counts) ((int32_t)(counts) * 5000 / 1024)

static Breath breath;
static uint32_t scan_due_us;

/* Each pad charges through 1 megohm, and a finger slows it. All six are watched at once. */
static void time_the_pads(uint16_t touch[HOLES]) {
    uint8_t samples[TOUCH_SAMPLES];
    /* 130 us is less than the UART can hold. */
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        DDRD &= ~SIX_PINS;
        for (uint8_t *sample = samples; sample < samples + TOUCH_SAMPLES; sample++) {
            *sample = PIND;
            __builtin_avr_delay_cycles(8);
        }
        DDRD |= SIX_PINS;
    }
    for (uint8_t hole = 0, pin = _BV(FIRST_PIN); hole < HOLES; hole++, pin <<= 1) {
        uint8_t low = 0;
        for (uint8_t step = TOUCH_SAMPLES / 2; step; step >>= 1)
            if (!(samples[low + step - 1] & pin)) low += step;
        touch[hole] += low;
    }
}

static int16_t analogue_mv(void) {
    uint16_t sum = 0;
    for (uint8_t round = 0; round < ANALOGUE_ROUNDS; round++) {
        ADCSRA |= _BV(ADSC);
        while (ADCSRA & _BV(ADSC)) continue;
        sum += ADC;
    }
    return MILLIVOLTS(sum) / ANALOGUE_ROUNDS;
}

/* Gives up after about a millisecond, so that a loose wire cannot hang the board. */
static bool step(uint8_t control, uint8_t expected) {
    TWCR = _BV(TWINT) | _BV(TWEN) | control;
    for (uint16_t patience = 2000; patience; patience--)
        if (TWCR & _BV(TWINT)) return TW_STATUS == expected;
    TWCR = 0;
    return false;
}

static bool put(uint8_t byte, uint8_t expected) {
    TWDR = byte;
    return step(0, expected);
}

static bool point_at(uint8_t address, uint8_t reg) {
    return step(_BV(TWSTA), TW_START) && put(address << 1, TW_MT_SLA_ACK) && put(reg, TW_MT_DATA_ACK);
}

static bool finish(bool ok) {
    TWCR = _BV(TWINT) | _BV(TWEN) | _BV(TWSTO);
    for (uint8_t patience = 200; patience && (TWCR & _BV(TWSTO)); patience--) continue;
    return ok;
}

static bool i2c_write(uint8_t address, uint8_t reg, uint8_t value) {
    return finish(point_at(address, reg) && put(value, TW_MT_DATA_ACK));
}

static bool i2c_read(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count) {
    bool ok = point_at(address, reg) && step(_BV(TWSTA), TW_REP_START) && put(address << 1 | 1, TW_MR_SLA_ACK);
    while (ok && count--) {
        ok = count ? step(_BV(TWEA), TW_MR_DATA_ACK) : step(0, TW_MR_DATA_NACK);
        *bytes++ = TWDR;
    }
    return finish(ok);
}

void sensors_start(void) {
    DDRD |= SIX_PINS;
    /* With its pull-up, an empty A0 reads 5 V, which no sensor at rest does. */
    PORTC |= _BV(PC0);
    ADMUX = _BV(REFS0);
    ADCSRA = _BV(ADEN) | _BV(ADPS2) | _BV(ADPS1) | _BV(ADPS0);
    TWBR = (F_CPU / 200000 - 16) / 2;
    breath_init(&breath, (I2c){i2c_read, i2c_write}, analogue_mv, clock_now_us());
    scan_due_us = clock_now_us();
}

void sensors_poll(Device *device) {
    const uint32_t now_us = clock_now_us();
    breath_poll(&breath, now_us);
    if (!reached(now_us, scan_due_us)) return;
    scan_due_us += SCAN_EVERY_US;
    uint16_t touch[HOLES] = {0};
    for (uint8_t round = 0; round < TOUCH_ROUNDS; round++) time_the_pads(touch);
    device_sense(device, touch, breath_scan(&breath, now_us), now_us);
}
