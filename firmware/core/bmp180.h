/* The BMP180 or BMP085 barometer. It never waits for a conversion, so the holes are scanned meanwhile. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BMP180_ADDRESS 0x77

typedef struct {
    bool (*read)(uint8_t reg, uint8_t *bytes, uint8_t count);
    bool (*write)(uint8_t reg, uint8_t value);
} I2c;

typedef struct {
    I2c bus;
    uint8_t coefficients[22];
    int32_t b5;
    uint32_t ready_us;
    uint8_t conversions;
    int32_t pressure_pa; /* 0 until there is a reading, and after the sensor has stopped answering. */
} Bmp180;

/* False if there is none on the bus. */
bool bmp180_init(Bmp180 *sensor, I2c bus, uint32_t now_us);
void bmp180_poll(Bmp180 *sensor, uint32_t now_us);
/* The data sheet's compensation. 0 if the coefficients make no sense. */
int32_t bmp180_b5(const Bmp180 *sensor, uint16_t raw_temperature);
int32_t bmp180_pascals(const Bmp180 *sensor, uint32_t raw_pressure, uint8_t oversampling);
