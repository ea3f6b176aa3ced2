#define _GNU_SOURCE
#include "world.h"

#include <fcntl.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

Hand hand;

int world_start(void) {
    int near, far;
    struct termios raw = {0};
    cfmakeraw(&raw);
    if (openpty(&near, &far, NULL, &raw, NULL)) exit(1);
    fcntl(near, F_SETFL, O_NONBLOCK);
    fcntl(0, F_SETFL, O_NONBLOCK);
    setlinebuf(stdout);
    hand.barometer = getenv("BAROMETER") != NULL;
    printf("port %s\n", ttyname(far));
    return near;
}

double world_now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

void world_take_orders(int after_us) {
    static int taken, frame_us;
    static const char *names[] = {"stop", "go", "holes", "breath", "barometer", "reset", "hang"};
    int *fields[] = {&hand.stop, &hand.go, &hand.holes, &hand.breath, &hand.barometer, &hand.reset, &hand.hang};
    char orders[4096], name[16];
    const ssize_t count = read(0, orders, sizeof orders - 1);
    if (!count) exit(0);
    orders[count > 0 ? count : 0] = 0;
    for (int at = 0, value, used; sscanf(orders + at, "%15s %d%n", name, &value, &used) == 2; at += used, taken++)
        for (int i = 0; i < 7; i++)
            if (!strcmp(name, names[i])) *fields[i] = value;
    /* The tests wait by these frames, which stand still when the computer has no time for the board. */
    for (frame_us += after_us; frame_us >= 20000; frame_us -= 20000) printf("frame %d\n", taken);
}

/* The data sheet's worked example, in which a count is worth 3 Pa with no oversampling. */
static const int COEFFICIENTS[] = {408, -72, -14383, 32741, 32757, 23153, 6190, 4, -32768, -8711, 2868};
static uint32_t result;

uint8_t barometer_read(uint8_t reg) {
    if (reg >= 0xAA && reg < 0xC0) return COEFFICIENTS[(reg - 0xAA) / 2] >> (reg % 2 ? 0 : 8);
    return reg == 0xD0 ? 0x55 : result >> 8 * (0xF8 - reg);
}

void barometer_write(uint8_t reg, uint8_t value) {
    if (reg == 0xF4) result = value == 0x2E ? 27898 << 8 : (23843 << 8) + hand.breath * 256 / 3;
}
