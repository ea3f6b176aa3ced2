/* Feeds stdin to the frame decoder and to a whole board, whose servos must stay within their limits.
 * Each sound frame is printed, for comparison with the Python decoder. Time passes with each byte. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "device.h"

static Device device;

static void check_servos(void) {
    for (uint8_t f = 0; f < FINGERS; f++) {
        const int pulse_us = device_pulse_us(&device, f), neutral_us = device.gloves.servos[f].fit.neutral_us;
        assert(abs(neutral_us - 1500) <= 166);
        assert(abs(device.gloves.servos[f].target_us - neutral_us) <= 277);
        assert(!pulse_us || abs(pulse_us - 1500) <= 166 + 277);
        assert(device.gloves.latch == ARMED || !pulse_us || pulse_us == neutral_us);
    }
}

int main(void) {
    FrameDecoder decoder = {0};
    uint32_t now_us = 0xFFF00000;
    long pushing = 0;
    device_init(&device, BOTH | FLUTE, (uint8_t[STORED_BYTES]){0}, now_us);
    for (int byte; (byte = getchar()) != EOF;) {
        Frame frame;
        if (frame_decode(&decoder, byte, &frame)) {
            printf("%02x%02x", frame.type, frame.sequence);
            for (int i = 0; i < frame.length; i++) printf("%02x", frame.payload[i]);
            puts("");
        }
        device_receive(&device, byte, now_us += 87);
        device_tick(&device, (Buttons){false, rand() % 700 == 0}, now_us);
        if (rand() % 46 == 0) {
            const uint16_t touch[HOLES] = {rand(), rand(), rand(), rand(), 0, 0xFFFF};
            device_sense(&device, touch, &(Air){rand() % 500 ? SENSOR_BMP280 : rand() % 8, 0, rand() - RAND_MAX / 2}, now_us);
        }
        if (rand() % 2) outbox_take(&device.outbox, &(uint8_t){0});
        check_servos();
        pushing += device.gloves.servos[0].target_us != device.gloves.servos[0].fit.neutral_us;
    }
    fprintf(stderr, "%ld", pushing);
}
