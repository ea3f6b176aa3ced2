#include "flute.h"

#include <string.h>

#include "bytes.h"

#define FINE 256
#define SCANS_PER_S (1000000 / SCAN_EVERY_US)
#define AMBIENT_READINGS 100
#define STILL_AIR_PA 10
#define LONGEST_BREATH_S 40

void flute_init(Flute *flute) {
    memset(flute, 0, sizeof *flute);
    memset(flute->lowest, 0xFF, sizeof flute->lowest);
}

void flute_feel(Flute *flute, const uint16_t touch[HOLES]) {
    for (uint8_t hole = 0; hole < HOLES; hole++) {
        if (touch[hole] < flute->lowest[hole]) flute->lowest[hole] = touch[hole];
        const uint32_t lowest = flute->lowest[hole];
        const bool calibrated = flute->covered_above[hole];
        if (touch[hole] > (calibrated ? flute->covered_above[hole] : lowest + lowest / 2 + 4))
            flute->holes |= 1 << hole;
        else if (touch[hole] < (calibrated ? flute->open_below[hole] : lowest + lowest / 4 + 2))
            flute->holes &= ~(1 << hole);
    }
}

void flute_forget_room(Flute *flute) {
    flute->ambient_readings = 0;
    flute->scans_blowing = 0;
}

void flute_measure_breath(Flute *flute, int32_t pressure_pa) {
    const int32_t above = clamp(pressure_pa, -200000, 200000) * FINE - flute->ambient;
    if (flute->ambient_readings < AMBIENT_READINGS) {
        flute->ambient += above / ++flute->ambient_readings;
        flute->breath_pa = 0;
        return;
    }
    flute->breath_pa = (int16_t)clamp(above / FINE, INT16_MIN, INT16_MAX);
    if (flute->breath_pa < STILL_AIR_PA) {
        flute->ambient += above / (2 * SCANS_PER_S);
        flute->scans_blowing = 0;
    } else if (++flute->scans_blowing > LONGEST_BREATH_S * SCANS_PER_S) {
        /* Nobody blows for this long: the weather or the room has changed. */
        flute_forget_room(flute);
    }
}
