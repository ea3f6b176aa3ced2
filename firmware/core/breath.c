#include "breath.h"

#include <stdlib.h>

#include "bytes.h"

#define CHIP_ID_REGISTER 0xD0
#define POWER_UP_MS 10
#define SEARCH_EVERY_MS 100
#define GIVE_UP_AFTER_MS 300
#define LEAST_AIR_PA 30000
#define MOST_AIR_PA 125000

/* An MPXV7002 rests near 2.5 V, and adds 1 mV for each pascal. A pin with nothing on it is elsewhere, or wanders. */
#define RESTS_AT_MV 2500
#define RESTS_WITHIN_MV 600
#define STEADY_WITHIN_MV 100
#define STEADY_SCANS 25
#define LEAST_OUTPUT_MV 1000
#define MOST_OUTPUT_MV 4900

void breath_init(Breath *breath, I2c bus, int16_t (*analogue_mv)(void), uint32_t now_us) {
    *breath = (Breath){.chip = {bus, 0}, .analogue_mv = analogue_mv, .found = SENSOR_MISSING};
    breath->search_us = now_us + MS(POWER_UP_MS);
    breath->read_us = now_us;
}

static uint8_t sensor_with_id(uint8_t chip_id) {
    if (chip_id == 0x55) return SENSOR_BMP180;
    if (chip_id >= 0x56 && chip_id <= 0x58) return SENSOR_BMP280;
    return chip_id == 0x60 ? SENSOR_BME280 : SENSOR_UNKNOWN;
}

static void search(Breath *breath, uint32_t now_us) {
    I2cChip *chip = &breath->chip;
    breath->search_us = now_us + MS(SEARCH_EVERY_MS);
    const uint8_t found_before = breath->found;
    breath->found = SENSOR_MISSING;
    for (uint8_t n = 0; n < BAROMETER_ADDRESSES && !sensor_works(breath->found); n++) {
        uint8_t chip_id;
        chip->address = FIRST_BAROMETER_ADDRESS + n;
        if (!chip_read(chip, CHIP_ID_REGISTER, &chip_id, 1)) continue;
        breath->had_chip = true;
        breath->air.chip_id = chip_id;
        breath->found = sensor_with_id(chip_id);
    }
    if (!sensor_works(breath->found)) return;
    /* One that has just been plugged in gets time for its first reading. */
    const bool is_new = breath->found != found_before && found_before != SENSOR_FAULTY;
    if (is_new && !sensor_works(breath->air.sensor)) breath->read_us = now_us;
    const bool started = breath->found == SENSOR_BMP180 ? bmp180_start(&breath->bmp180, chip, now_us)
                                                        : bmp280_start(&breath->bmp280, chip, now_us);
    if (!started) breath->found = SENSOR_FAULTY;
}

static void take(Breath *breath, uint8_t sensor, int32_t pressure_pa, uint32_t now_us) {
    breath->air.sensor = sensor;
    breath->air.pressure_pa = pressure_pa;
    breath->read_us = now_us;
}

static void read_barometer(Breath *breath, uint32_t now_us) {
    int32_t pressure_pa = 0;
    const bool answered = breath->found == SENSOR_BMP180
                              ? bmp180_poll(&breath->bmp180, &breath->chip, now_us, &pressure_pa)
                              : bmp280_poll(&breath->bmp280, &breath->chip, now_us, &pressure_pa);
    if (!answered)
        search(breath, now_us);
    else if (pressure_pa >= LEAST_AIR_PA && pressure_pa <= MOST_AIR_PA)
        take(breath, breath->found, pressure_pa, now_us);
}

void breath_poll(Breath *breath, uint32_t now_us) {
    const bool reading = breath->air.sensor == SENSOR_ANALOGUE || breath->air.sensor == breath->found;
    if (reading && sensor_works(breath->air.sensor))
        breath->search_us = now_us;
    else if (reached(now_us, breath->search_us))
        search(breath, now_us);
    if (sensor_works(breath->found)) read_barometer(breath, now_us);
}

static void read_analogue(Breath *breath, uint32_t now_us) {
    const int16_t level_mv = breath->analogue_mv();
    if (breath->air.sensor == SENSOR_ANALOGUE) {
        if (level_mv >= LEAST_OUTPUT_MV && level_mv <= MOST_OUTPUT_MV) take(breath, SENSOR_ANALOGUE, level_mv, now_us);
    } else if (abs(level_mv - RESTS_AT_MV) > RESTS_WITHIN_MV || abs(level_mv - breath->resting_mv) > STEADY_WITHIN_MV) {
        breath->resting_mv = level_mv;
        breath->resting_scans = 0;
    } else if (++breath->resting_scans == STEADY_SCANS) {
        breath->resting_scans = 0;
        take(breath, SENSOR_ANALOGUE, level_mv, now_us);
    }
}

const Air *breath_scan(Breath *breath, uint32_t now_us) {
    /* A flute that was built with a chip has nothing on its analogue pin. */
    if (!breath->had_chip) read_analogue(breath, now_us);
    if (now_us - breath->read_us >= MS(GIVE_UP_AFTER_MS))
        breath->air.sensor = sensor_works(breath->found) ? SENSOR_FAULTY : breath->found;
    return &breath->air;
}
