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
int gpio_get_level(int pin) { return !(pin == 0 ? hand.stop : hand.go); }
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

uint32_t touch_ll_read_raw_data(touch_pad_t pad) { return hand.holes >> (9 - pad) & 1 ? 50 : 130; }

esp_err_t i2c_param_config(int bus, const i2c_config_t *config) {
    bus_is_wired = config->sda_io_num == 22 && config->scl_io_num == 23;
    return ESP_OK;
}

static esp_err_t answer(uint8_t address) { return bus_is_wired && hand.barometer && address == 0x77 ? ESP_OK : ESP_FAIL; }

esp_err_t i2c_master_write_to_device(int bus, uint8_t address, const uint8_t *out, size_t out_size, uint32_t ticks) {
    barometer_write(out[0], out[1]);
    return answer(address);
}

esp_err_t i2c_master_write_read_device(int bus, uint8_t address, const uint8_t *out, size_t out_size, uint8_t *in, size_t in_size, uint32_t ticks) {
    for (size_t i = 0; i < in_size; i++) in[i] = barometer_read(out[0] + i);
    return answer(address);
}

esp_err_t adc_oneshot_read(adc_oneshot_unit_handle_t unit, int channel, int *counts) {
    *counts = (2500 + !hand.barometer * hand.breath) / 2.0 * 4096 / 3100;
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
ACCEPT(gpio_config(const gpio_config_t *config))
ACCEPT(uart_driver_install(int uart, int rx_size, int tx_size, int queue_size, void *queue, int flags))
ACCEPT(uart_param_config(int uart, const uart_config_t *config))
ACCEPT(uart_set_rx_timeout(int uart, uint8_t symbols))
ACCEPT(mcpwm_timer_enable(mcpwm_timer_handle_t timer))
ACCEPT(mcpwm_timer_start_stop(mcpwm_timer_handle_t timer, int command))
ACCEPT(mcpwm_new_operator(const mcpwm_operator_config_t *config, mcpwm_oper_handle_t *pair))
ACCEPT(mcpwm_operator_connect_timer(mcpwm_oper_handle_t pair, mcpwm_timer_handle_t timer))
ACCEPT(touch_pad_init(void))
ACCEPT(touch_pad_set_fsm_mode(int mode))
ACCEPT(touch_pad_set_measurement_clock_cycles(uint16_t cycles))
ACCEPT(touch_pad_set_measurement_interval(uint16_t cycles))
ACCEPT(touch_pad_config(touch_pad_t pad, uint16_t threshold))
ACCEPT(i2c_driver_install(int bus, int mode, size_t rx, size_t tx, int flags))
ACCEPT(adc_oneshot_new_unit(const adc_oneshot_unit_init_cfg_t *config, adc_oneshot_unit_handle_t *unit))
ACCEPT(adc_oneshot_config_channel(adc_oneshot_unit_handle_t unit, int channel, const adc_oneshot_chan_cfg_t *config))
