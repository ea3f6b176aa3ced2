/* The flute's holes, on the chip's own touch sensor. */
#include "board.h"
#include "driver/touch_sens.h"

#define CHARGE_MS 0.5f
/* The driver counts this pause by the 8 MHz clock and the chip by its 150 kHz one, so it comes to about 1 ms. */
#define PAUSE_US 20

static const int CHANNELS[HOLES] = {9, 8, 7, 6, 5, 4};
static touch_channel_handle_t pads[HOLES];

/* ESP-IDF 6.0.2 refuses raw readings on this chip, so they come through a filter that changes nothing. */
static uint32_t unfiltered(touch_channel_handle_t pad, const touch_sw_filter_data_t *data, void *context) {
    return data->curr_input;
}

void pads_start(void) {
    touch_sensor_sample_config_t sampling =
        TOUCH_SENSOR_V1_DEFAULT_SAMPLE_CONFIG(CHARGE_MS, TOUCH_VOLT_LIM_L_0V5, TOUCH_VOLT_LIM_H_2V2);
    touch_sensor_config_t config = TOUCH_SENSOR_DEFAULT_BASIC_CONFIG(1, &sampling);
    config.meas_interval_us = PAUSE_US;
    /* Its threshold is 0, which no reading is below, so it raises no interrupt. */
    const touch_channel_config_t channel = {
        .charge_speed = TOUCH_CHARGE_SPEED_7,
        .init_charge_volt = TOUCH_INIT_CHARGE_VOLT_DEFAULT,
        .group = TOUCH_CHAN_TRIG_GROUP_BOTH,
    };
    const touch_sensor_filter_config_t filter = {.interval_ms = SCAN_EVERY_US / 1000, .data_filter_fn = unfiltered};
    touch_sensor_handle_t sensor;
    ESP_ERROR_CHECK(touch_sensor_new_controller(&config, &sensor));
    for (int hole = 0; hole < HOLES; hole++)
        ESP_ERROR_CHECK(touch_sensor_new_channel(sensor, CHANNELS[hole], &channel, &pads[hole]));
    ESP_ERROR_CHECK(touch_sensor_config_filter(sensor, &filter));
    ESP_ERROR_CHECK(touch_sensor_enable(sensor));
    ESP_ERROR_CHECK(touch_sensor_start_continuous_scanning(sensor));
}

void pads_read(uint16_t touch[HOLES]) {
    for (int hole = 0; hole < HOLES; hole++) {
        uint32_t swings = 0;
        ESP_ERROR_CHECK(touch_channel_read_data(pads[hole], TOUCH_CHAN_DATA_TYPE_SMOOTH, &swings));
        /* A finger slows the pad's swings, and the core wants a reading that grows. */
        touch[hole] = swings ? 60000 / swings : UINT16_MAX;
    }
}
