/* What no host can change. A servo's position is its pulse width: 500 to 2500 us is 0 to 180 degrees. */
#pragma once

#define FINGERS 6
#define DEGREES(n) ((n) * 100 / 9)

#define CENTRE_US 1500
#define NEUTRAL_WITHIN_US DEGREES(15)
/* For each finger, from the left index to the right ring. Lower them to suit a build. */
#define MOST_TRAVEL_US {DEGREES(25), DEGREES(25), DEGREES(25), DEGREES(25), DEGREES(25), DEGREES(25)}
#define UNCALIBRATED_TRAVEL_US DEGREES(4)

#define PUSH_DEGREES_PER_S 300
#define RELEASE_DEGREES_PER_S 75
#define LONGEST_HOLD_MS 4000
/* Time off a side pays back time on it at this rate, so a full hold is followed by a second of rest. */
#define RECOVERY_RATE 4

/* These two add up to less than 250 ms: the silence, then the time for a servo to get back to neutral. */
#define HOST_SILENT_MS 145
#define SETTLE_MS 90
/* At power-up a servo may be anywhere. */
#define FIRST_SETTLE_MS 240
