/* What a board keeps without power: who it is, and where its servos rest. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "limits_of_safety.h"

/* Format version (1), identity (4), six neutrals (2 each), CRC-32 (4). */
#define STORED_BYTES 21

typedef struct {
    uint32_t identity;
    int16_t neutrals_us[FINGERS];
} Stored;

/* Blank or damaged bytes give no identity, and neutrals at the centre. */
Stored stored_read(const uint8_t bytes[STORED_BYTES]);
void stored_write(const Stored *stored, uint8_t bytes[STORED_BYTES]);
