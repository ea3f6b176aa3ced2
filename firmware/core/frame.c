#include "frame.h"

#include <string.h>

#include "bytes.h"

enum { END = 0xC0, ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD };

uint32_t frame_crc32(const uint8_t *bytes, uint8_t length) {
    uint32_t crc = 0xFFFFFFFF;
    while (length--) {
        crc ^= *bytes++;
        for (uint8_t bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    }
    return ~crc;
}

static bool finish(FrameDecoder *decoder, Frame *frame) {
    const uint8_t *bytes = decoder->bytes;
    const uint8_t length = decoder->length;
    const bool whole = !decoder->damaged && !decoder->escaped && length >= FRAME_OVERHEAD;
    decoder->length = 0;
    decoder->escaped = decoder->damaged = false;
    if (!whole || frame_crc32(bytes, length - 4) != get32(bytes + length - 4)) return false;
    *frame = (Frame){bytes[0], bytes[1], (uint8_t)(length - FRAME_OVERHEAD), bytes + 2};
    return true;
}

bool frame_decode(FrameDecoder *decoder, uint8_t byte, Frame *frame) {
    if (byte == END) return finish(decoder, frame);
    if (decoder->escaped) {
        decoder->escaped = false;
        decoder->damaged |= byte != ESCAPED_END && byte != ESCAPED_ESCAPE;
        byte = byte == ESCAPED_END ? END : ESCAPE;
    } else if (byte == ESCAPE) {
        decoder->escaped = true;
        return false;
    }
    if (decoder->length == sizeof decoder->bytes)
        decoder->damaged = true;
    else
        decoder->bytes[decoder->length++] = byte;
    return false;
}

static void put(Outbox *outbox, uint8_t byte) { outbox->bytes[outbox->next++] = byte; }

void frame_encode(Outbox *outbox, const Frame *frame) {
    const uint8_t length = frame->length + FRAME_OVERHEAD;
    if ((uint8_t)(outbox->first - outbox->next - 1) < 2 * length + 2) return;
    uint8_t bytes[MOST_PAYLOAD + FRAME_OVERHEAD] = {frame->type, frame->sequence};
    memcpy(bytes + 2, frame->payload, frame->length);
    put32(bytes + length - 4, frame_crc32(bytes, length - 4));
    put(outbox, END);
    for (uint8_t i = 0; i < length; i++) {
        if (bytes[i] == END || bytes[i] == ESCAPE) put(outbox, ESCAPE);
        put(outbox, bytes[i] == END ? ESCAPED_END : bytes[i] == ESCAPE ? ESCAPED_ESCAPE : bytes[i]);
    }
    put(outbox, END);
}

bool outbox_take(Outbox *outbox, uint8_t *byte) {
    if (outbox->first == outbox->next) return false;
    *byte = outbox->bytes[outbox->first++];
    return true;
}
