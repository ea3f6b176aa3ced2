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
    hand.sensor = atoi(getenv("SENSOR"));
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
    static const char *names[] = {"stop", "boot", "go", "holes", "breath", "sensor", "reset", "hang"};
    int *fields[] = {&hand.stop, &hand.boot, &hand.go, &hand.holes, &hand.breath, &hand.sensor, &hand.reset, &hand.hang};
    char orders[4096], name[16];
    const ssize_t count = read(0, orders, sizeof orders - 1);
    if (!count) exit(0);
    orders[count > 0 ? count : 0] = 0;
    for (int at = 0, value, used; sscanf(orders + at, "%15s %d%n", name, &value, &used) == 2; at += used, taken++)
        for (int i = 0; i < sizeof names / sizeof *names; i++)
            if (!strcmp(name, names[i])) *fields[i] = value;
    /* The tests wait by these frames, which stand still when the computer has no time for the board. */
    for (frame_us += after_us; frame_us >= 20000; frame_us -= 20000) printf("frame %d\n", taken);
}

SimulatedSensor *world_sensor(double now_s) {
    static SimulatedSensor sensor;
    simulated_set(&sensor, hand.sensor, hand.breath, (uint64_t)(now_s * 1e6));
    return &sensor;
}
