#include "device.h"

#include <stdlib.h>
#include <string.h>

#include "bytes.h"

#define PROTOCOL_VERSION 1
#define GREET_EVERY_MS 200
#define REPORT_AT_LEAST_EVERY_MS 50
#define BREATH_WORTH_REPORTING_PA 3
#define REPORT_SENSOR_EVERY_MS 500
#define BOUNCE_MS 50

enum { WELCOME = 0x01, PING, STOP, FIT = 0x10, ARM, MOVE, RELAX, SENSE };
enum { HELLO = 0x81, STATUS, PLAYING, TOUCH, SENSOR };

static void send(Device *device, uint8_t type, const uint8_t *payload, uint8_t length) {
    frame_encode(&device->outbox, &(Frame){type, device->sent++, length, payload});
}

static void greet(Device *device, uint32_t now_us) {
    uint8_t payload[10] = {PROTOCOL_VERSION, device->parts};
    put32(payload + 2, device->stored.identity);
    put32(payload + 6, device->session);
    send(device, HELLO, payload, sizeof payload);
    device->greeted_us = now_us;
}

static void send_status(Device *device, uint8_t number, uint32_t now_us) {
    uint8_t payload[8] = {number, device->expected, device->gloves.latch, device->gloves.holds};
    put32(payload + 4, now_us);
    send(device, STATUS, payload, sizeof payload);
}

void device_init(Device *device, uint8_t parts, const uint8_t stored[STORED_BYTES], uint32_t now_us) {
    memset(device, 0, sizeof *device);
    device->parts = parts;
    device->stored = stored_read(stored);
    device->stepped_us = device->go_up_us = now_us;
    const uint8_t fingers = (parts & LEFT ? 0x07 : 0) | (parts & RIGHT ? 0x38 : 0);
    gloves_init(&device->gloves, fingers, device->stored.neutrals_us);
    flute_init(&device->flute);
    /* A button that is stuck, or wired the wrong way, must not count as a press. */
    device->buttons.go = true;
    greet(device, now_us);
}

static void arm(Device *device) {
    if (!device->host_alive || device->buttons.stop) return;
    gloves_arm(&device->gloves);
    for (uint8_t f = 0; f < FINGERS; f++) {
        const int16_t neutral_us = device->gloves.servos[f].fit.neutral_us;
        device->must_store |= device->stored.neutrals_us[f] != neutral_us;
        device->stored.neutrals_us[f] = neutral_us;
    }
}

static void begin_session(Device *device, uint32_t session) {
    gloves_hold(&device->gloves, HELD_BY_HOST);
    gloves_forget_fits(&device->gloves);
    memset(device->flute.covered_above, 0, sizeof device->flute.covered_above);
    device->session = session;
    device->expected = 0;
    device->host_alive = device->wants_touch = false;
    device->reported_sensor = SENSOR_SOUGHT;
    if (!device->stored.identity) {
        device->stored.identity = session;
        device->must_store = true;
    }
}

static void obey(Device *device, const Frame *frame, uint32_t now_us) {
    const uint8_t *payload = frame->payload;
    if (frame->type == FIT && frame->length == 7 && payload[0] < FINGERS) {
        const Fit fit = {(int16_t)get16(payload + 1), (int16_t)get16(payload + 3), (int16_t)get16(payload + 5)};
        gloves_propose_fit(&device->gloves, payload[0], fit);
    } else if (frame->type == ARM && frame->length == 1) {
        if (payload[0] == device->gloves.holds) arm(device);
    } else if (frame->type == MOVE && frame->length == 12) {
        Move move = {payload[0] ? get32(payload + 1) : now_us, payload[5], {0}};
        memcpy(move.levels, payload + 6, FINGERS);
        gloves_schedule(&device->gloves, &move, now_us);
    } else if (frame->type == RELAX && frame->length == 0) {
        gloves_relax(&device->gloves);
    } else if (frame->type == SENSE && frame->length == 25) {
        device->wants_touch = payload[0];
        for (uint8_t hole = 0; hole < HOLES; hole++) {
            device->flute.covered_above[hole] = get16(payload + 1 + 2 * hole);
            device->flute.open_below[hole] = get16(payload + 13 + 2 * hole);
        }
    } else {
        gloves_hold(&device->gloves, HELD_BY_FAULT);
    }
}

static void answer_ping(Device *device, uint8_t number, uint8_t next_command, uint32_t now_us) {
    /* A host whose commands do not get through is as good as silent: its releases would be lost too. */
    if (number != device->last_ping && next_command == device->expected) {
        device->host_alive = true;
        device->heard_us = now_us;
    }
    device->last_ping = number;
    send_status(device, number, now_us);
}

void device_receive(Device *device, uint8_t byte, uint32_t now_us) {
    Frame frame;
    if (!frame_decode(&device->decoder, byte, &frame)) return;
    if (frame.type == WELCOME) {
        const bool understood = frame.length == 5 && frame.payload[0] == PROTOCOL_VERSION;
        const uint32_t session = understood ? get32(frame.payload + 1) : 0;
        if (session != device->session) begin_session(device, session);
        greet(device, now_us);
    } else if (frame.type == STOP) {
        gloves_hold(&device->gloves, HELD_BY_HOST);
        if (device->session && frame.length == 1) send_status(device, frame.payload[0], now_us);
    } else if (!device->session) {
        return;
    } else if (frame.type == PING && frame.length == 1) {
        answer_ping(device, frame.payload[0], frame.sequence, now_us);
    } else if (frame.type >= FIT && frame.type < HELLO && frame.sequence == device->expected) {
        device->expected++;
        obey(device, &frame, now_us);
    }
}

static void follow_buttons(Device *device, Buttons buttons, uint32_t now_us) {
    const Buttons before = device->buttons;
    device->buttons = buttons;
    if (buttons.stop && !before.stop) gloves_hold(&device->gloves, HELD_BY_BUTTON);
    if (buttons.go && !before.go && now_us - device->go_up_us >= MS(BOUNCE_MS)) arm(device);
    if (buttons.go) device->go_up_us = now_us;
}

void device_tick(Device *device, Buttons buttons, uint32_t now_us) {
    if (device->host_alive && now_us - device->heard_us >= MS(HOST_SILENT_MS)) {
        device->host_alive = false;
        gloves_hold(&device->gloves, HELD_BY_SILENCE);
    }
    follow_buttons(device, buttons, now_us);
    if (!device->host_alive && now_us - device->greeted_us >= MS(GREET_EVERY_MS)) greet(device, now_us);
    while (now_us - device->stepped_us >= MS(1)) {
        device->stepped_us += MS(1);
        gloves_step_1ms(&device->gloves, device->stepped_us);
    }
}

static void report_touch(Device *device, const uint16_t touch[HOLES], uint32_t now_us) {
    uint8_t payload[2 * HOLES];
    for (uint8_t hole = 0; hole < HOLES; hole++) put16(payload + 2 * hole, touch[hole]);
    send(device, TOUCH, payload, sizeof payload);
    device->touch_reported_us = now_us;
}

static void report_sensor(Device *device, const Air *air, uint32_t now_us) {
    const bool due = now_us - device->sensor_reported_us >= MS(REPORT_SENSOR_EVERY_MS);
    if (air->sensor == SENSOR_SOUGHT || (air->sensor == device->reported_sensor && !due)) return;
    send(device, SENSOR, (uint8_t[]){air->sensor, air->chip_id}, 2);
    device->reported_sensor = air->sensor;
    device->sensor_reported_us = now_us;
}

void device_sense(Device *device, const uint16_t touch[HOLES], const Air *air, uint32_t now_us) {
    Flute *flute = &device->flute;
    const uint8_t holes_before = flute->holes;
    flute_feel(flute, touch);
    /* Another sensor has another idea of the room's pressure. */
    if (air->sensor != device->sensor) flute_forget_room(flute);
    device->sensor = air->sensor;
    if (sensor_works(air->sensor))
        flute_measure_breath(flute, air->pressure_pa);
    else
        flute->breath_pa = 0;
    if (!device->host_alive) return;
    const bool blown = labs((long)flute->breath_pa - device->reported_pa) >= BREATH_WORTH_REPORTING_PA;
    if (flute->holes != holes_before || blown || now_us - device->reported_us >= MS(REPORT_AT_LEAST_EVERY_MS)) {
        uint8_t payload[7] = {flute->holes};
        put16(payload + 1, (uint16_t)flute->breath_pa);
        put32(payload + 3, now_us);
        send(device, PLAYING, payload, sizeof payload);
        device->reported_us = now_us;
        device->reported_pa = flute->breath_pa;
    }
    if (device->wants_touch && now_us - device->touch_reported_us >= MS(REPORT_AT_LEAST_EVERY_MS))
        report_touch(device, touch, now_us);
    report_sensor(device, air, now_us);
}

uint16_t device_pulse_us(const Device *device, uint8_t output) {
    const uint8_t finger = (device->parts & BOTH) == RIGHT ? output + FINGERS / 2 : output;
    const bool fitted = finger < FINGERS && device->gloves.fingers >> finger & 1;
    return fitted ? servo_pulse_us(&device->gloves.servos[finger]) : 0;
}
