#include <avr/interrupt.h>

#include "board.h"

#define BAUD 115200UL

static volatile uint8_t inbox[256], first, next;

ISR(USART_RX_vect) {
    const uint8_t byte = UDR0;
    if ((uint8_t)(next + 1) != first) inbox[next++] = byte;
}

/* Wakes the main loop, which sends the next byte. */
EMPTY_INTERRUPT(USART_TX_vect)

void uart_start(void) {
    UCSR0A = _BV(U2X0);
    UBRR0 = (F_CPU + 4 * BAUD) / (8 * BAUD) - 1;
    UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
    UCSR0B = _BV(RXCIE0) | _BV(TXCIE0) | _BV(RXEN0) | _BV(TXEN0);
}

bool uart_take(uint8_t *byte) {
    if (first == next) return false;
    *byte = inbox[first];
    first++;
    return true;
}

void uart_send_one(Outbox *outbox) {
    uint8_t byte;
    if ((UCSR0A & _BV(UDRE0)) && outbox_take(outbox, &byte)) UDR0 = byte;
}
