/* A chip's registers, as a port reaches them. Both functions are false if the chip does not answer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool (*read)(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count);
    bool (*write)(uint8_t address, uint8_t reg, uint8_t value);
} I2c;

typedef struct {
    I2c bus;
    uint8_t address;
} I2cChip;

static inline bool chip_read(const I2cChip *chip, uint8_t reg, uint8_t *bytes, uint8_t count) {
    return chip->bus.read(chip->address, reg, bytes, count);
}

static inline bool chip_write(const I2cChip *chip, uint8_t reg, uint8_t value) {
    return chip->bus.write(chip->address, reg, value);
}
