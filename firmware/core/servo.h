/* One finger's servo, and the limits on its travel, its speed and how long it pushes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Up and down are signed distances from neutral. Both zero leaves the finger out. */
typedef struct {
    int16_t neutral_us, up_us, down_us;
} Fit;

typedef struct {
    Fit fit;
    int16_t target_us;
    int16_t position; /* In sixteenths of a microsecond. */
    uint16_t held_ms[2];
    bool resting[2];
    uint8_t powered_ms;
} Servo;

Fit fit_within_limits(Fit wanted, uint8_t finger);
/* From -100 (fully down) through 0 (a slow release) to 100 (fully up). */
void servo_aim(Servo *servo, int8_t level);
void servo_release_at_once(Servo *servo);
void servo_refit(Servo *servo, Fit fit);
void servo_step_1ms(Servo *servo);
/* 0 means no pulses. */
uint16_t servo_pulse_us(const Servo *servo);
