/* The BMP280 barometer, and the BME280, which measures pressure in the same way. It never waits for a conversion. */
#pragma once

#include "i2c.h"

typedef struct {
    uint8_t coefficients[24];
    uint32_t ready_us;
} Bmp280;

/* Both are false if the chip does not answer. `pressure_pa` is set only when there is a new reading. */
bool bmp280_start(Bmp280 *sensor, const I2cChip *chip, uint32_t now_us);
bool bmp280_poll(Bmp280 *sensor, const I2cChip *chip, uint32_t now_us, int32_t *pressure_pa);
/* The data sheet's compensation, from its 20-bit readings. 0 if the result makes no sense. */
int32_t bmp280_pascals(const Bmp280 *sensor, int32_t raw_temperature, int32_t raw_pressure);
