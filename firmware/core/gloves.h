/* The servos, their queue of moves, and the latch that keeps them released after a stop. */
#pragma once

#include "limits_of_safety.h"
#include "servo.h"

#define MOST_MOVES 16

typedef enum { ARMED, HELD_BY_RESET, HELD_BY_BUTTON, HELD_BY_SILENCE, HELD_BY_HOST, HELD_BY_FAULT } Latch;

typedef struct {
    uint32_t due_us;
    uint8_t fingers;
    int8_t levels[FINGERS];
} Move;

typedef struct {
    Servo servos[FINGERS];
    Fit next_fits[FINGERS];
    Move moves[MOST_MOVES]; /* The soonest first. */
    uint8_t move_count;
    uint8_t fingers;
    uint8_t latch;
    uint8_t holds; /* Counts them, so that a resume cannot undo a stop that came after it was sent. */
} Gloves;

/* A reset may have caught a servo pushing, so each is driven to its neutral. */
void gloves_init(Gloves *gloves, uint8_t fingers, const int16_t neutrals_us[FINGERS]);
void gloves_hold(Gloves *gloves, Latch reason);
void gloves_arm(Gloves *gloves);
/* A fit takes effect only when a person arms the gloves. */
void gloves_propose_fit(Gloves *gloves, uint8_t finger, Fit fit);
void gloves_forget_fits(Gloves *gloves);
void gloves_schedule(Gloves *gloves, const Move *move, uint32_t now_us);
void gloves_relax(Gloves *gloves);
void gloves_step_1ms(Gloves *gloves, uint32_t now_us);
