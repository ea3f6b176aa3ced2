/* What surrounds an emulated board: a pty, the wall clock, a BMP180, and a hand that takes orders on stdin. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int stop, go, holes, breath, barometer, reset, hang;
} Hand;

extern Hand hand;

/* Prints the pty's path, and returns its descriptor. */
int world_start(void);
double world_now_s(void);
void world_take_orders(int after_us);
uint8_t barometer_read(uint8_t reg);
void barometer_write(uint8_t reg, uint8_t value);
