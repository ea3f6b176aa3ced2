/* Breath sensors as their pins show them: a barometer's registers, byte by byte, or an MPXV7002's voltage. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In the order of SENSORS in music_machine/rig/simulated/core.py. */
enum { FITTED_NONE, FITTED_BMP180, FITTED_BMP280, FITTED_BME280, FITTED_ANALOGUE, FITTED_UNKNOWN, FITTED_FAULTY };

typedef struct {
    int kind, breath_pa;
    uint8_t registers[256];
    bool converting;
    uint32_t now_us, done_us;
} SimulatedSensor;

/* A change of kind is a new chip, just powered up. */
void simulated_set(SimulatedSensor *sensor, int kind, int breath_pa, uint32_t now_us);
bool simulated_answers(const SimulatedSensor *sensor, uint8_t address);
uint8_t simulated_read(const SimulatedSensor *sensor, uint8_t reg);
void simulated_write(SimulatedSensor *sensor, uint8_t reg, uint8_t value);
/* `empty_mv` is the pin's level with no sensor on it. */
int16_t simulated_millivolts(const SimulatedSensor *sensor, int16_t empty_mv);
