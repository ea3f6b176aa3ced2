/* The core as a library, for `fipple rig` and the tests, which reach it through ctypes. */
#include <stddef.h>

#include "device.h"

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
