/* What surrounds an emulated board: a pty, the wall clock, a breath sensor, and a hand that takes orders on stdin. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "simulated_sensor.h"

typedef struct {
    int stop, boot, go, holes, breath, sensor, reset, hang;
} Hand;

extern Hand hand;

/* Prints the pty's path, and returns its descriptor. */
int world_start(void);
double world_now_s(void);
void world_take_orders(int after_us);
/* As the hand has left it, at this time on the board's clock. */
SimulatedSensor *world_sensor(double now_s);
