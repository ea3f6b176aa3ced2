/* The BMP180 or BMP085 barometer. It never waits for a conversion, so the holes are scanned meanwhile. */
#pragma once

#include "i2c.h"

typedef struct {
    uint8_t coefficients[22];
    int32_t b5;
    uint32_t ready_us;
    uint8_t conversions;
} Bmp180;

/* Both are false if the chip does not answer. `pressure_pa` is set only when there is a new reading. */
bool bmp180_start(Bmp180 *sensor, const I2cChip *chip, uint32_t now_us);
bool bmp180_poll(Bmp180 *sensor, const I2cChip *chip, uint32_t now_us, int32_t *pressure_pa);
/* The data sheet's compensation. 0 if the coefficients make no sense. */
int32_t bmp180_b5(const Bmp180 *sensor, uint16_t raw_temperature);
int32_t bmp180_pascals(const Bmp180 *sensor, uint32_t raw_pressure, uint8_t oversampling);
