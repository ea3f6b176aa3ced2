#include "servo.h"

#include "bytes.h"
#include "limits_of_safety.h"

#define FINE 16
#define STEP(degrees_per_s) ((int16_t)(DEGREES((int32_t)(degrees_per_s) * FINE) / 1000))

Fit fit_within_limits(Fit wanted, uint8_t finger) {
    static const int16_t most_us[FINGERS] = MOST_TRAVEL_US;
    return (Fit){
        (int16_t)clamp(wanted.neutral_us, CENTRE_US - NEUTRAL_WITHIN_US, CENTRE_US + NEUTRAL_WITHIN_US),
        (int16_t)clamp(wanted.up_us, -most_us[finger], most_us[finger]),
        (int16_t)clamp(wanted.down_us, -most_us[finger], most_us[finger]),
    };
}

void servo_aim(Servo *servo, int8_t level) {
    const int32_t share = clamp(level < 0 ? -level : level, 0, 100);
    const int16_t reach_us = (int16_t)((level > 0 ? servo->fit.up_us : servo->fit.down_us) * share / 100);
    servo->target_us = servo->fit.neutral_us + (servo->resting[reach_us > 0] ? 0 : reach_us);
}

static void jump_to_neutral(Servo *servo) {
    servo->target_us = servo->fit.neutral_us;
    servo->position = servo->target_us * FINE;
}

void servo_release_at_once(Servo *servo) {
    if (servo->position != servo->fit.neutral_us * FINE) servo->powered_ms = SETTLE_MS;
    jump_to_neutral(servo);
}

void servo_refit(Servo *servo, Fit fit) {
    servo->fit = fit;
    servo->target_us = fit.neutral_us;
}

/* Each side of neutral has its own account, which no command can reset. */
static void limit_hold(Servo *servo) {
    const int16_t neutral_us = servo->fit.neutral_us, away = servo->position - neutral_us * FINE;
    for (uint8_t side = 0; side < 2; side++) {
        uint16_t *held_ms = &servo->held_ms[side];
        if (side ? away > 0 : away < 0)
            *held_ms += *held_ms < LONGEST_HOLD_MS;
        else
            *held_ms = *held_ms > RECOVERY_RATE ? *held_ms - RECOVERY_RATE : 0;
        servo->resting[side] = *held_ms >= LONGEST_HOLD_MS || (servo->resting[side] && *held_ms > 0);
        if (servo->resting[side] && (side ? servo->target_us > neutral_us : servo->target_us < neutral_us))
            servo->target_us = neutral_us;
    }
}

void servo_step_1ms(Servo *servo) {
    limit_hold(servo);
    const bool releasing = servo->target_us == servo->fit.neutral_us;
    const int16_t most = releasing ? STEP(RELEASE_DEGREES_PER_S) : STEP(PUSH_DEGREES_PER_S);
    const int16_t step = (int16_t)clamp(servo->target_us * FINE - servo->position, -most, most);
    servo->position += step;
    if (step || !releasing)
        servo->powered_ms = SETTLE_MS;
    else if (servo->powered_ms)
        servo->powered_ms--;
}

uint16_t servo_pulse_us(const Servo *servo) {
    return servo->powered_ms ? (uint16_t)(servo->position + FINE / 2) / FINE : 0;
}
