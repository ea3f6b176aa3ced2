/* The classic ESP32 under ESP-IDF 6.0, on the research boards' pins. They are listed in docs/hardware.md#building-the-gloves-and-the-flute. */
#pragma once

#include "device.h"
#include "esp_timer.h"

static inline uint32_t clock_now_us(void) { return (uint32_t)esp_timer_get_time(); }

void servos_start(void);
void servos_follow(const Device *device);

void pads_start(void);
void pads_read(uint16_t touch[HOLES]);

void sensors_start(void);
void sensors_poll(Device *device);
