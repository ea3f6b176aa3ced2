/* Runs the ESP32 port's own source on this computer. It shows the port's logic and pins, and nothing of the chip. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "esp_idf.h"
#include "world.h"

#define ACCEPT(signature) esp_err_t signature { return ESP_OK; }

static struct Output { int pin, width, on; } outputs[6];
static int pty, output_count, bus_is_wired;
static uint64_t pulled_up;
static touch_sw_filter_t touch_filter;
static bool scanning;
static double frame_s, period_s, tick_us;

void app_main(void);

int main(void) {
    pty = world_start();
    app_main();
}

void vTaskDelay(uint32_t ticks) {
    usleep(1000 * ticks);
    world_take_orders(1000 * ticks);
    if (!period_s || world_now_s() < frame_s) return;
    for (struct Output *output = outputs; output < outputs + output_count; output++)
        if (output->on) printf("pulse %d %.6f %.1f\n", output->pin, frame_s, output->width * tick_us);
    frame_s += period_s;
}

int64_t esp_timer_get_time(void) { return world_now_s() * 1e6; }

esp_err_t gpio_config(const gpio_config_t *config) {
    pulled_up = config->pull_up_en ? config->pin_bit_mask : 0;
    return ESP_OK;
}

int gpio_get_level(int pin) { return pulled_up >> pin & 1 && !(pin == 21 ? hand.stop : pin == 0 ? hand.boot : hand.go); }
int uart_read_bytes(int uart, void *bytes, uint32_t length, uint32_t ticks) { return read(pty, bytes, length); }
int uart_write_bytes(int uart, const void *bytes, size_t length) { return write(pty, bytes, length); }

esp_err_t mcpwm_new_timer(const mcpwm_timer_config_t *config, mcpwm_timer_handle_t *timer) {
    tick_us = 1e6 / config->resolution_hz;
    period_s = config->period_ticks * tick_us / 1e6;
    frame_s = world_now_s();
    return ESP_OK;
}

esp_err_t mcpwm_new_comparator(mcpwm_oper_handle_t pair, const mcpwm_comparator_config_t *config, mcpwm_cmpr_handle_t *made) {
    *made = &outputs[output_count];
    return ESP_OK;
}

esp_err_t mcpwm_new_generator(mcpwm_oper_handle_t pair, const mcpwm_generator_config_t *config, mcpwm_gen_handle_t *made) {
    (*made = &outputs[output_count++])->pin = config->gen_gpio_num;
    return ESP_OK;
}

esp_err_t mcpwm_comparator_set_compare_value(mcpwm_cmpr_handle_t comparator, uint32_t ticks) {
    comparator->width = ticks;
    return ESP_OK;
}

esp_err_t mcpwm_generator_set_action_on_timer_event(mcpwm_gen_handle_t generator, mcpwm_generator_action_t action) {
    generator->on = action == MCPWM_GEN_ACTION_HIGH;
    return ESP_OK;
}

esp_err_t mcpwm_generator_set_action_on_compare_event(mcpwm_gen_handle_t generator, mcpwm_cmpr_handle_t comparator, int action) {
    return generator == comparator && action == MCPWM_GEN_ACTION_LOW ? ESP_OK : ESP_FAIL;
}

esp_err_t touch_sensor_new_channel(touch_sensor_handle_t sensor, int id, const touch_channel_config_t *config, touch_channel_handle_t *made) {
    *made = (touch_channel_handle_t)(intptr_t)id;
    return ESP_OK;
}

esp_err_t touch_sensor_config_filter(touch_sensor_handle_t sensor, const touch_sensor_filter_config_t *config) {
    touch_filter = config->data_filter_fn;
    return ESP_OK;
}

esp_err_t touch_sensor_start_continuous_scanning(touch_sensor_handle_t sensor) {
    scanning = true;
    return ESP_OK;
}

/* As in ESP-IDF 6.0.2, which refuses a raw reading on this chip, and any reading before a filter is set. */
esp_err_t touch_channel_read_data(touch_channel_handle_t channel, touch_chan_data_type_t type, uint32_t *data) {
    if (type != TOUCH_CHAN_DATA_TYPE_SMOOTH || !touch_filter) return ESP_FAIL;
    const uint32_t swings = hand.holes >> (9 - (intptr_t)channel) & 1 ? 50 : 130;
    *data = scanning ? touch_filter(channel, &(touch_sw_filter_data_t){.curr_input = swings}, NULL) : 0;
    return ESP_OK;
}

esp_err_t i2c_new_master_bus(const i2c_master_bus_config_t *config, i2c_master_bus_handle_t *made) {
    bus_is_wired = config->sda_io_num == 22 && config->scl_io_num == 23;
    return ESP_OK;
}

esp_err_t i2c_master_bus_add_device(i2c_master_bus_handle_t bus, const i2c_device_config_t *config, i2c_master_dev_handle_t *made) {
    *made = (i2c_master_dev_handle_t)(intptr_t)config->device_address;
    return config->scl_speed_hz ? ESP_OK : ESP_FAIL;
}

static SimulatedSensor *sensor(void) { return world_sensor(world_now_s()); }

static bool answers(i2c_master_dev_handle_t chip) { return bus_is_wired && simulated_answers(sensor(), (intptr_t)chip); }

esp_err_t i2c_master_transmit(i2c_master_dev_handle_t chip, const uint8_t *out, size_t out_size, int timeout_ms) {
    if (!answers(chip)) return ESP_FAIL;
    simulated_write(sensor(), out[0], out[1]);
    return ESP_OK;
}

esp_err_t i2c_master_transmit_receive(i2c_master_dev_handle_t chip, const uint8_t *out, size_t out_size, uint8_t *in, size_t in_size, int timeout_ms) {
    if (!answers(chip)) return ESP_FAIL;
    SimulatedSensor *burst = sensor();
    for (size_t i = 0; i < in_size; i++) in[i] = simulated_read(burst, out[0] + i);
    return ESP_OK;
}

/* This pin has no pull-up, so an empty one wanders. A divider that has lost its sensor holds it at 0. */
esp_err_t adc_oneshot_read(adc_oneshot_unit_handle_t unit, int channel, int *counts) {
    static int has_divider, readings;
    has_divider |= hand.sensor == FITTED_ANALOGUE;
    const int empty_mv = has_divider ? 0 : 1500 + readings++ * 3 % 2000;
    *counts = simulated_millivolts(sensor(), empty_mv) / 2.0 * 4096 / 3100;
    return ESP_OK;
}

esp_err_t nvs_get_blob(nvs_handle_t handle, const char *key, void *value, size_t *length) { return ESP_FAIL; }

ACCEPT(nvs_flash_init(void))
ACCEPT(nvs_flash_erase(void))
ACCEPT(nvs_commit(nvs_handle_t handle))
ACCEPT(nvs_open(const char *name, int mode, nvs_handle_t *handle))
ACCEPT(nvs_set_blob(nvs_handle_t handle, const char *key, const void *value, size_t length))
ACCEPT(esp_task_wdt_reconfigure(const esp_task_wdt_config_t *config))
ACCEPT(esp_task_wdt_add(void *task))
ACCEPT(esp_task_wdt_reset(void))
ACCEPT(uart_driver_install(int uart, int rx_size, int tx_size, int queue_size, void *queue, int flags))
ACCEPT(uart_param_config(int uart, const uart_config_t *config))
ACCEPT(uart_set_rx_timeout(int uart, uint8_t symbols))
ACCEPT(mcpwm_timer_enable(mcpwm_timer_handle_t timer))
ACCEPT(mcpwm_timer_start_stop(mcpwm_timer_handle_t timer, int command))
ACCEPT(mcpwm_new_operator(const mcpwm_operator_config_t *config, mcpwm_oper_handle_t *pair))
ACCEPT(mcpwm_operator_connect_timer(mcpwm_oper_handle_t pair, mcpwm_timer_handle_t timer))
ACCEPT(touch_sensor_new_controller(const touch_sensor_config_t *config, touch_sensor_handle_t *made))
ACCEPT(touch_sensor_enable(touch_sensor_handle_t sensor))
ACCEPT(adc_oneshot_new_unit(const adc_oneshot_unit_init_cfg_t *config, adc_oneshot_unit_handle_t *unit))
ACCEPT(adc_oneshot_config_channel(adc_oneshot_unit_handle_t unit, int channel, const adc_oneshot_chan_cfg_t *config))
