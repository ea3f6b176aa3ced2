/* Raw readings become covered holes, and a breath above the room's pressure. The host makes the notes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HOLES 6
#define SCAN_EVERY_US 4000

typedef struct {
    /* While `covered_above` is 0, a hole's thresholds follow the lowest reading so far. */
    uint16_t covered_above[HOLES], open_below[HOLES], lowest[HOLES];
    uint8_t holes;
    int16_t breath_pa;
    int32_t ambient; /* In 256ths of a pascal. */
    uint8_t ambient_readings;
    uint16_t scans_blowing;
} Flute;

void flute_init(Flute *flute);
/* A reading grows with capacitance. */
void flute_feel(Flute *flute, const uint16_t touch[HOLES]);
/* The next readings are taken for the room's pressure. */
void flute_forget_room(Flute *flute);
void flute_measure_breath(Flute *flute, int32_t pressure_pa);
