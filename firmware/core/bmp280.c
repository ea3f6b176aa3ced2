#include "bmp280.h"

#include "bytes.h"

enum { COEFFICIENTS = 0x88, CONTROL = 0xF4, CONFIG = 0xF5, RESULTS = 0xF7 };
enum { T1, T2, T3, P1, P2, P3, P4, P5, P6, P7, P8, P9 };

/* One sample of temperature and two of pressure, once. Each is ordered anew, so a dip in power loses no setting. */
#define MEASURE_ONCE (1 << 5 | 2 << 2 | 1)
#define CONVERSION_US 8700
/* For the bus to carry the last result and the next order. */
#define BUS_US 1500
#define READING_COEFFICIENTS_US 5000
#define NO_FILTER 0
#define NOT_MEASURED 0x80000

static float word(const Bmp280 *sensor, uint8_t index) {
    const uint16_t bits = get16(sensor->coefficients + 2 * index);
    return index == T1 || index == P1 ? (float)bits : (float)(int16_t)bits;
}

/* In floating point, as the data sheet's 32-bit integer form is out by several pascals. */
int32_t bmp280_pascals(const Bmp280 *sensor, int32_t raw_temperature, int32_t raw_pressure) {
    const float heat = (raw_temperature - 16 * word(sensor, T1)) / 0x1p14f;
    const float fine = heat * (word(sensor, T2) + heat * word(sensor, T3) / 0x1p6f);
    const float warmth = fine / 2 - 64000; /* 0 at 25 degrees Celsius. */
    const float drift = warmth * (word(sensor, P5) + warmth * word(sensor, P6) / 0x1p16f) / 0x1p13f;
    const float gain_drift = warmth * (word(sensor, P2) + warmth * word(sensor, P3) / 0x1p19f) / 0x1p34f;
    const float gain = word(sensor, P1) * (1 + gain_drift);
    if (gain < 1) return 0;
    const float rough = (0x1p20f - raw_pressure - 16 * word(sensor, P4) - drift) * 6250 / gain;
    const float curve = rough * (word(sensor, P8) + rough * word(sensor, P9) / 0x1p16f) / 0x1p15f;
    const float pascals = rough + (curve + word(sensor, P7)) / 16;
    return pascals > 0 && pascals < 1e6f ? (int32_t)(pascals + 0.5f) : 0;
}

static bool start_conversion(Bmp280 *sensor, const I2cChip *chip, uint32_t now_us) {
    sensor->ready_us = now_us + BUS_US + CONVERSION_US;
    return chip_write(chip, CONTROL, MEASURE_ONCE);
}

bool bmp280_start(Bmp280 *sensor, const I2cChip *chip, uint32_t now_us) {
    return chip_read(chip, COEFFICIENTS, sensor->coefficients, sizeof sensor->coefficients) &&
           chip_write(chip, CONFIG, NO_FILTER) && start_conversion(sensor, chip, now_us + READING_COEFFICIENTS_US);
}

static int32_t twenty_bits(const uint8_t *at) { return (int32_t)at[0] << 12 | (int32_t)at[1] << 4 | at[2] >> 4; }

bool bmp280_poll(Bmp280 *sensor, const I2cChip *chip, uint32_t now_us, int32_t *pressure_pa) {
    if (!reached(now_us, sensor->ready_us)) return true;
    uint8_t raw[6];
    if (!chip_read(chip, RESULTS, raw, sizeof raw) || !start_conversion(sensor, chip, now_us)) return false;
    const int32_t pressure = twenty_bits(raw), temperature = twenty_bits(raw + 3);
    if (pressure != NOT_MEASURED || temperature != NOT_MEASURED)
        *pressure_pa = bmp280_pascals(sensor, temperature, pressure);
    return true;
}
