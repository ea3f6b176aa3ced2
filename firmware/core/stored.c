#include "stored.h"

#include "bytes.h"
#include "frame.h"

#define FORMAT_VERSION 1
#define CHECKED (STORED_BYTES - 4)

Stored stored_read(const uint8_t bytes[STORED_BYTES]) {
    const bool sound = bytes[0] == FORMAT_VERSION && frame_crc32(bytes, CHECKED) == get32(bytes + CHECKED);
    Stored stored = {.identity = sound ? get32(bytes + 1) : 0};
    for (uint8_t f = 0; f < FINGERS; f++)
        stored.neutrals_us[f] = sound ? (int16_t)get16(bytes + 5 + 2 * f) : CENTRE_US;
    return stored;
}

void stored_write(const Stored *stored, uint8_t bytes[STORED_BYTES]) {
    bytes[0] = FORMAT_VERSION;
    put32(bytes + 1, stored->identity);
    for (uint8_t f = 0; f < FINGERS; f++) put16(bytes + 5 + 2 * f, (uint16_t)stored->neutrals_us[f]);
    put32(bytes + CHECKED, frame_crc32(bytes, CHECKED));
}
