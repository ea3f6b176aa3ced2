#include "gloves.h"

#include <string.h>

#include "bytes.h"

#define FURTHEST_AHEAD_US MS(1000)

static bool has(uint8_t fingers, uint8_t finger) { return fingers >> finger & 1; }

void gloves_init(Gloves *gloves, uint8_t fingers, const int16_t neutrals_us[FINGERS]) {
    memset(gloves, 0, sizeof *gloves);
    gloves->fingers = fingers;
    for (uint8_t f = 0; f < FINGERS; f++)
        servo_refit(&gloves->servos[f], fit_within_limits((Fit){neutrals_us[f], 0, 0}, f));
    gloves_forget_fits(gloves);
    gloves_hold(gloves, HELD_BY_RESET);
    for (uint8_t f = 0; f < FINGERS; f++) gloves->servos[f].powered_ms = FIRST_SETTLE_MS;
}

void gloves_hold(Gloves *gloves, Latch reason) {
    if (gloves->latch == ARMED || reason == HELD_BY_BUTTON) gloves->latch = reason;
    gloves->holds++;
    gloves->move_count = 0;
    for (uint8_t f = 0; f < FINGERS; f++) servo_release_at_once(&gloves->servos[f]);
}

void gloves_arm(Gloves *gloves) {
    if (gloves->latch == ARMED) return;
    gloves->latch = ARMED;
    for (uint8_t f = 0; f < FINGERS; f++) servo_refit(&gloves->servos[f], gloves->next_fits[f]);
}

void gloves_propose_fit(Gloves *gloves, uint8_t finger, Fit fit) {
    gloves_hold(gloves, HELD_BY_HOST);
    gloves->next_fits[finger] = fit_within_limits(fit, finger);
}

void gloves_forget_fits(Gloves *gloves) {
    for (uint8_t f = 0; f < FINGERS; f++) {
        /* The hands mirror each other. */
        const int16_t up_us = f < FINGERS / 2 ? UNCALIBRATED_TRAVEL_US : -UNCALIBRATED_TRAVEL_US;
        gloves->next_fits[f] = fit_within_limits((Fit){gloves->servos[f].fit.neutral_us, up_us, -up_us}, f);
    }
}

void gloves_schedule(Gloves *gloves, const Move *move, uint32_t now_us) {
    if (gloves->latch != ARMED) return;
    const bool near = move->due_us - now_us + FURTHEST_AHEAD_US <= 2 * FURTHEST_AHEAD_US;
    if (!near || gloves->move_count == MOST_MOVES) {
        gloves_hold(gloves, HELD_BY_FAULT);
        return;
    }
    /* A late move keeps its place behind those that arrived before it. */
    const uint32_t due_us = reached(now_us, move->due_us) ? now_us : move->due_us;
    uint8_t place = gloves->move_count++;
    for (; place && !reached(due_us, gloves->moves[place - 1].due_us); place--)
        gloves->moves[place] = gloves->moves[place - 1];
    gloves->moves[place] = *move;
    gloves->moves[place].due_us = due_us;
}

void gloves_relax(Gloves *gloves) {
    gloves->move_count = 0;
    for (uint8_t f = 0; f < FINGERS; f++) servo_aim(&gloves->servos[f], 0);
}

void gloves_step_1ms(Gloves *gloves, uint32_t now_us) {
    const Move *first = gloves->moves;
    /* Half a step early is as good as half a step late. */
    while (gloves->move_count && reached(now_us + 500, first->due_us)) {
        for (uint8_t f = 0; f < FINGERS; f++)
            if (has(first->fingers & gloves->fingers, f)) servo_aim(&gloves->servos[f], first->levels[f]);
        memmove(gloves->moves, gloves->moves + 1, --gloves->move_count * sizeof(Move));
    }
    for (uint8_t f = 0; f < FINGERS; f++) servo_step_1ms(&gloves->servos[f]);
}
