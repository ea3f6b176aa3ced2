#include "simulated_sensor.h"

#include "bytes.h"

enum { CHIP_ID = 0xD0, CONTROL = 0xF4, MEASURE_TEMPERATURE = 0x2E };

/* The data sheets' worked examples. There a BMP180's count is worth 3 Pa, and 5.8 of a BMP280's are worth 1 Pa. */
static const int32_t BMP180_WORDS[11] = {408, -72, -14383, 32741, 32757, 23153, 6190, 4, -32768, -8711, 2868};
static const int32_t BMP280_WORDS[12] = {27504, 26435, -1000, 36477, -10685, 3024, 2855, 140, -7, 15500, -14600, 6000};
enum { BMP180_TEMPERATURE = 27898, BMP180_PRESSURE = 23843 };
enum { BMP280_TEMPERATURE = 519888, BMP280_PRESSURE = 415148, BMP280_NOT_MEASURED = 0x80000 };

static void put24(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 3; i++) at[i] = (uint8_t)(value >> (16 - 8 * i));
}

static void power_up(SimulatedSensor *sensor, int kind) {
    /* The unknown chip is a BME680, and the faulty one a BMP280 whose coefficients are blank. */
    static const uint8_t IDS[] = {0, 0x55, 0x58, 0x60, 0, 0x61, 0x58};
    *sensor = (SimulatedSensor){.kind = kind, .registers[CHIP_ID] = IDS[kind]};
    if (kind == FITTED_BMP180) {
        for (int i = 0; i < 22; i++) sensor->registers[0xAA + i] = (uint8_t)(BMP180_WORDS[i / 2] >> (i % 2 ? 0 : 8));
    } else if (kind == FITTED_BMP280 || kind == FITTED_BME280) {
        for (int i = 0; i < 12; i++) put16(sensor->registers + 0x88 + 2 * i, (uint16_t)BMP280_WORDS[i]);
        for (int reg = 0xF7; reg <= 0xFA; reg += 3) put24(sensor->registers + reg, BMP280_NOT_MEASURED << 4);
    }
}

/* A BMP280's setting for one quantity: 0 skips it, and each step doubles the samples and adds a bit. */
static int samples(int setting) { return setting ? 1 << (clamp(setting, 1, 5) - 1) : 0; }

static uint32_t bmp280_result(int32_t exact, int setting) {
    return (uint32_t)(setting ? exact - exact % (16 / samples(setting)) : BMP280_NOT_MEASURED) << 4;
}

static void finish_conversion(SimulatedSensor *sensor) {
    const uint8_t order = sensor->registers[CONTROL];
    sensor->converting = false;
    if (sensor->kind != FITTED_BMP180) {
        put24(sensor->registers + 0xF7, bmp280_result(BMP280_PRESSURE - sensor->breath_pa * 58 / 10, order >> 2 & 7));
        put24(sensor->registers + 0xFA, bmp280_result(BMP280_TEMPERATURE, order >> 5));
    } else if (order == MEASURE_TEMPERATURE) {
        put24(sensor->registers + 0xF6, BMP180_TEMPERATURE << 8);
    } else {
        put24(sensor->registers + 0xF6, (uint32_t)((BMP180_PRESSURE << 8) + sensor->breath_pa * 256 / 3));
    }
}

void simulated_set(SimulatedSensor *sensor, int kind, int breath_pa, uint32_t now_us) {
    if (kind != sensor->kind) power_up(sensor, kind);
    sensor->breath_pa = breath_pa;
    sensor->now_us = now_us;
    if (sensor->converting && reached(now_us, sensor->done_us)) finish_conversion(sensor);
}

bool simulated_answers(const SimulatedSensor *sensor, uint8_t address) {
    /* Modules differ in the address that they choose, so one of each is simulated. */
    return sensor->registers[CHIP_ID] && address == (sensor->kind == FITTED_BMP280 ? 0x76 : 0x77);
}

uint8_t simulated_read(const SimulatedSensor *sensor, uint8_t reg) { return sensor->registers[reg]; }

/* The data sheets' longest times. */
static uint32_t conversion_us(int kind, uint8_t order) {
    if (kind == FITTED_BMP180) return order == MEASURE_TEMPERATURE ? 4500 : 1500 + (3000 << (order >> 6));
    return (uint32_t)(1825 + 2300 * (samples(order >> 5) + samples(order >> 2 & 7)));
}

void simulated_write(SimulatedSensor *sensor, uint8_t reg, uint8_t value) {
    if (reg != CONTROL) return;
    sensor->registers[CONTROL] = value;
    sensor->converting = sensor->kind == FITTED_BMP180 || value & 3;
    sensor->done_us = sensor->now_us + conversion_us(sensor->kind, value);
}

int16_t simulated_millivolts(const SimulatedSensor *sensor, int16_t empty_mv) {
    return sensor->kind == FITTED_ANALOGUE ? (int16_t)clamp(2500 + sensor->breath_pa, 200, 4800) : empty_mv;
}
