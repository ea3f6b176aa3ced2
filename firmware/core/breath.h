/* Finds the flute's breath sensor, reads it, and notices when it is gone. */
#pragma once

#include "bmp180.h"
#include "bmp280.h"

#define FIRST_BAROMETER_ADDRESS 0x76
#define BAROMETER_ADDRESSES 2

/* These numbers go on the wire. */
enum {
    SENSOR_SOUGHT,
    SENSOR_MISSING,
    SENSOR_UNKNOWN,
    SENSOR_FAULTY,
    SENSOR_BMP180,
    SENSOR_BMP280,
    SENSOR_BME280,
    SENSOR_ANALOGUE,
};

static inline bool sensor_works(uint8_t sensor) { return sensor >= SENSOR_BMP180; }

typedef struct {
    uint8_t sensor, chip_id;
    int32_t pressure_pa;
} Air;

typedef struct {
    Air air;
    I2cChip chip;
    int16_t (*analogue_mv)(void);
    uint8_t found; /* What the last search found on the bus. */
    bool had_chip;
    union {
        Bmp180 bmp180;
        Bmp280 bmp280;
    };
    uint32_t search_us, read_us;
    int16_t resting_mv;
    uint8_t resting_scans;
} Breath;

/* `analogue_mv` gives the MPXV7002's own output, before any divider. */
void breath_init(Breath *breath, I2c bus, int16_t (*analogue_mv)(void), uint32_t now_us);
/* As often as the port can. */
void breath_poll(Breath *breath, uint32_t now_us);
/* Once for each scan of the holes. */
const Air *breath_scan(Breath *breath, uint32_t now_us);
