#include "bmp180.h"

#include "bytes.h"

enum { COEFFICIENTS = 0xAA, CONTROL = 0xF4, RESULT = 0xF6 };
enum { AC1, AC2, AC3, AC4, AC5, AC6, B1, B2, MB, MC, MD };

/* Four samples a reading: 13.5 ms, and about 4 Pa of noise. */
#define OVERSAMPLING 2
#define PRESSURE_US 13500
#define TEMPERATURE_US 4500
#define TEMPERATURE_EVERY 64
#define READING_COEFFICIENTS_US 5000

static uint16_t unsigned_word(const Bmp180 *sensor, uint8_t index) {
    return (uint16_t)((uint16_t)sensor->coefficients[2 * index] << 8 | sensor->coefficients[2 * index + 1]);
}

static int32_t word(const Bmp180 *sensor, uint8_t index) { return (int16_t)unsigned_word(sensor, index); }

int32_t bmp180_b5(const Bmp180 *sensor, uint16_t raw_temperature) {
    const int32_t x1 = ((int32_t)raw_temperature - unsigned_word(sensor, AC6)) * unsigned_word(sensor, AC5) >> 15;
    const int32_t divisor = x1 + word(sensor, MD);
    return divisor ? x1 + word(sensor, MC) * 2048 / divisor : 0;
}

int32_t bmp180_pascals(const Bmp180 *sensor, uint32_t raw_pressure, uint8_t oversampling) {
    const int32_t b6 = sensor->b5 - 4000, squared = b6 * b6 >> 12;
    const int32_t drift = (word(sensor, B2) * squared >> 11) + (word(sensor, AC2) * b6 >> 11);
    const int32_t offset = ((word(sensor, AC1) * 4 + drift) * (1 << oversampling) + 2) / 4;
    const int32_t gain_drift = ((word(sensor, AC3) * b6 >> 13) + (word(sensor, B1) * squared >> 16) + 2) >> 2;
    const uint32_t gain = unsigned_word(sensor, AC4) * (uint32_t)(gain_drift + 32768) >> 15;
    if (!gain) return 0;
    const uint32_t scaled = (raw_pressure - (uint32_t)offset) * (50000UL >> oversampling);
    const int32_t rough = (int32_t)(scaled < 0x80000000 ? scaled * 2 / gain : scaled / gain * 2);
    const int32_t curve = ((rough >> 8) * (rough >> 8) * 3038 >> 16) + (-7357 * rough >> 16);
    return rough + ((curve + 3791) >> 4);
}

static bool start_conversion(Bmp180 *sensor, const I2cChip *chip, uint32_t now_us) {
    const bool temperature = sensor->conversions % TEMPERATURE_EVERY == 0;
    /* With time for the bus to carry the last result and this order. */
    sensor->ready_us = now_us + 1000 + (temperature ? TEMPERATURE_US : PRESSURE_US);
    return chip_write(chip, CONTROL, temperature ? 0x2E : 0x34 | OVERSAMPLING << 6);
}

bool bmp180_start(Bmp180 *sensor, const I2cChip *chip, uint32_t now_us) {
    sensor->conversions = 0;
    return chip_read(chip, COEFFICIENTS, sensor->coefficients, sizeof sensor->coefficients) &&
           start_conversion(sensor, chip, now_us + READING_COEFFICIENTS_US);
}

bool bmp180_poll(Bmp180 *sensor, const I2cChip *chip, uint32_t now_us, int32_t *pressure_pa) {
    if (!reached(now_us, sensor->ready_us)) return true;
    uint8_t raw[3];
    if (!chip_read(chip, RESULT, raw, sizeof raw)) return false;
    const uint32_t reading = (uint32_t)raw[0] << 16 | (uint32_t)raw[1] << 8 | raw[2];
    if (sensor->conversions++ % TEMPERATURE_EVERY == 0)
        sensor->b5 = bmp180_b5(sensor, (uint16_t)(reading >> 8));
    else
        *pressure_pa = bmp180_pascals(sensor, reading >> (8 - OVERSAMPLING), OVERSAMPLING);
    return start_conversion(sensor, chip, now_us);
}
