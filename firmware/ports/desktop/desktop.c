/* The core as a library, for `fipple rig` and the tests, which reach it through ctypes. */
#include <stddef.h>

#include "device.h"
#include "simulated_sensor.h"

/* A flute's breath sensor, and the driver that reads it. */
typedef struct {
    SimulatedSensor sensor;
    Breath breath;
} Mouthpiece;

/* The driver's functions take no context, and each simulated board may have a thread of its own. */
static _Thread_local SimulatedSensor *wired;

static bool i2c_read(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count) {
    while (count--) *bytes++ = simulated_read(wired, reg++);
    return simulated_answers(wired, address);
}

static bool i2c_write(uint8_t address, uint8_t reg, uint8_t value) {
    if (simulated_answers(wired, address)) simulated_write(wired, reg, value);
    return simulated_answers(wired, address);
}

static int16_t analogue_mv(void) { return simulated_millivolts(wired, 5000); }

size_t desktop_mouthpiece_bytes(void) { return sizeof(Mouthpiece); }

void desktop_start_breath(Mouthpiece *mouthpiece, uint32_t now_us) {
    breath_init(&mouthpiece->breath, (I2c){i2c_read, i2c_write}, analogue_mv, now_us);
}

void desktop_blow(Mouthpiece *mouthpiece, int kind, int breath_pa, uint32_t now_us) {
    wired = &mouthpiece->sensor;
    simulated_set(wired, kind, breath_pa, now_us);
    breath_poll(&mouthpiece->breath, now_us);
}

void desktop_scan(Device *device, Mouthpiece *mouthpiece, const uint16_t touch[HOLES], uint32_t now_us) {
    wired = &mouthpiece->sensor;
    device_sense(device, touch, breath_scan(&mouthpiece->breath, now_us), now_us);
}

/* A scan with an exact pressure, and no driver between. */
void desktop_sense(Device *device, const uint16_t touch[HOLES], int32_t pressure_pa, uint32_t now_us) {
    device_sense(device, touch, &(Air){SENSOR_BME280, 0x60, pressure_pa}, now_us);
}

size_t desktop_device_bytes(void) { return sizeof(Device); }

void desktop_receive(Device *device, const uint8_t *bytes, size_t count, uint32_t now_us) {
    while (count--) device_receive(device, *bytes++, now_us);
}

void desktop_tick(Device *device, bool stop, bool go, uint32_t now_us) {
    device_tick(device, (Buttons){stop, go}, now_us);
}

int desktop_take_output(Device *device, uint8_t bytes[sizeof device->outbox.bytes]) {
    int count = 0;
    while (outbox_take(&device->outbox, bytes + count)) count++;
    return count;
}

void desktop_store(Device *device, uint8_t stored[STORED_BYTES]) {
    if (device->must_store) stored_write(&device->stored, stored);
    device->must_store = false;
}

/* For each finger: its neutral, its target and its pulse. */
void desktop_servos(const Device *device, int16_t values[3 * FINGERS]) {
    for (int f = 0; f < FINGERS; f++) {
        const Servo *servo = &device->gloves.servos[f];
        *values++ = servo->fit.neutral_us;
        *values++ = servo->target_us;
        *values++ = device->gloves.fingers >> f & 1 ? (int16_t)servo_pulse_us(servo) : 0;
    }
}

int desktop_latch(const Device *device) { return device->gloves.latch; }
