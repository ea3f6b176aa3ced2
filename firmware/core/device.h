/* A whole board, without its hardware. A port feeds it bytes, buttons, readings and the time. */
#pragma once

#include "breath.h"
#include "flute.h"
#include "frame.h"
#include "gloves.h"
#include "stored.h"

enum { LEFT = 1, RIGHT = 2, BOTH = LEFT | RIGHT, FLUTE = 4, SIMULATED = 0x80 };

typedef struct {
    bool stop, go;
} Buttons;

typedef struct {
    uint8_t parts;
    Gloves gloves;
    Flute flute;
    Stored stored;
    bool must_store; /* The port saves `stored`, and clears this. */
    Outbox outbox;   /* The port sends these bytes. */
    FrameDecoder decoder;
    uint32_t session;
    uint8_t expected, sent, last_ping;
    bool host_alive, wants_touch;
    Buttons buttons;
    uint32_t heard_us, stepped_us, greeted_us, go_up_us, reported_us, touch_reported_us, sensor_reported_us;
    int16_t reported_pa;
    uint8_t sensor, reported_sensor;
} Device;

void device_init(Device *device, uint8_t parts, const uint8_t stored[STORED_BYTES], uint32_t now_us);
void device_receive(Device *device, uint8_t byte, uint32_t now_us);
/* At least once a millisecond on gloves. */
void device_tick(Device *device, Buttons buttons, uint32_t now_us);
/* Every SCAN_EVERY_US on a flute. With no sensor that works, the breath is taken to be still. */
void device_sense(Device *device, const uint16_t touch[HOLES], const Air *air, uint32_t now_us);
/* A one-hand board has its three fingers on the first three outputs. 0 means no pulses. */
uint16_t device_pulse_us(const Device *device, uint8_t output);
