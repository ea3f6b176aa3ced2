/* A stand-in for the parts of ESP-IDF 6.0 that the ESP32 port calls, written from its documentation. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

typedef int esp_err_t;
enum { ESP_OK, ESP_FAIL = -1 };
#define ESP_ERROR_CHECK(call) ((call) == ESP_OK ? (void)0 : abort())

void vTaskDelay(uint32_t ticks);
int64_t esp_timer_get_time(void);

typedef struct { uint32_t timeout_ms, idle_core_mask; bool trigger_panic; } esp_task_wdt_config_t;
esp_err_t esp_task_wdt_reconfigure(const esp_task_wdt_config_t *config);
esp_err_t esp_task_wdt_add(void *task);
esp_err_t esp_task_wdt_reset(void);

typedef uint32_t nvs_handle_t;
enum { NVS_READWRITE = 1 };
esp_err_t nvs_flash_init(void), nvs_flash_erase(void), nvs_commit(nvs_handle_t handle);
esp_err_t nvs_open(const char *name, int mode, nvs_handle_t *handle);
esp_err_t nvs_get_blob(nvs_handle_t handle, const char *key, void *value, size_t *length);
esp_err_t nvs_set_blob(nvs_handle_t handle, const char *key, const void *value, size_t length);

enum { GPIO_NUM_0 = 0, GPIO_NUM_4 = 4, GPIO_NUM_21 = 21, GPIO_NUM_22, GPIO_NUM_23, GPIO_MODE_INPUT = 1, GPIO_PULLUP_ENABLE = 1 };
typedef struct { uint64_t pin_bit_mask; int mode, pull_up_en; } gpio_config_t;
esp_err_t gpio_config(const gpio_config_t *config);
int gpio_get_level(int pin);

enum { UART_NUM_0, UART_DATA_8_BITS, UART_PARITY_DISABLE, UART_STOP_BITS_1, UART_HW_FLOWCTRL_DISABLE, UART_SCLK_DEFAULT };
typedef struct { int baud_rate, data_bits, parity, stop_bits, flow_ctrl, source_clk; } uart_config_t;
esp_err_t uart_driver_install(int uart, int rx_size, int tx_size, int queue_size, void *queue, int flags);
esp_err_t uart_param_config(int uart, const uart_config_t *config), uart_set_rx_timeout(int uart, uint8_t symbols);
int uart_read_bytes(int uart, void *bytes, uint32_t length, uint32_t ticks);
int uart_write_bytes(int uart, const void *bytes, size_t length);

typedef struct Output *mcpwm_cmpr_handle_t, *mcpwm_gen_handle_t;
typedef void *mcpwm_timer_handle_t, *mcpwm_oper_handle_t;
typedef enum { MCPWM_GEN_ACTION_LOW = 1, MCPWM_GEN_ACTION_HIGH } mcpwm_generator_action_t;
enum { MCPWM_TIMER_CLK_SRC_DEFAULT, MCPWM_TIMER_COUNT_MODE_UP, MCPWM_TIMER_START_NO_STOP };
#define MCPWM_GEN_TIMER_EVENT_ACTION(direction, event, action) (action)
#define MCPWM_GEN_COMPARE_EVENT_ACTION(direction, comparator, action) (comparator), (action)
typedef struct { int group_id, clk_src; uint32_t resolution_hz; int count_mode; uint32_t period_ticks; } mcpwm_timer_config_t;
typedef struct { int group_id; } mcpwm_operator_config_t;
typedef struct { struct { bool update_cmp_on_tez; } flags; } mcpwm_comparator_config_t;
typedef struct { int gen_gpio_num; } mcpwm_generator_config_t;
esp_err_t mcpwm_new_timer(const mcpwm_timer_config_t *config, mcpwm_timer_handle_t *timer);
esp_err_t mcpwm_timer_enable(mcpwm_timer_handle_t timer), mcpwm_timer_start_stop(mcpwm_timer_handle_t timer, int command);
esp_err_t mcpwm_new_operator(const mcpwm_operator_config_t *config, mcpwm_oper_handle_t *pair);
esp_err_t mcpwm_operator_connect_timer(mcpwm_oper_handle_t pair, mcpwm_timer_handle_t timer);
esp_err_t mcpwm_new_comparator(mcpwm_oper_handle_t pair, const mcpwm_comparator_config_t *config, mcpwm_cmpr_handle_t *made);
esp_err_t mcpwm_new_generator(mcpwm_oper_handle_t pair, const mcpwm_generator_config_t *config, mcpwm_gen_handle_t *made);
esp_err_t mcpwm_comparator_set_compare_value(mcpwm_cmpr_handle_t comparator, uint32_t ticks);
esp_err_t mcpwm_generator_set_action_on_timer_event(mcpwm_gen_handle_t generator, mcpwm_generator_action_t action);
esp_err_t mcpwm_generator_set_action_on_compare_event(mcpwm_gen_handle_t generator, mcpwm_cmpr_handle_t comparator, int action);

typedef struct TouchSensor *touch_sensor_handle_t;
typedef struct TouchChannel *touch_channel_handle_t;
typedef enum { TOUCH_CHAN_DATA_TYPE_RAW, TOUCH_CHAN_DATA_TYPE_SMOOTH } touch_chan_data_type_t;
enum { TOUCH_VOLT_LIM_L_0V5, TOUCH_VOLT_LIM_H_2V2, TOUCH_CHARGE_SPEED_7, TOUCH_INIT_CHARGE_VOLT_DEFAULT, TOUCH_CHAN_TRIG_GROUP_BOTH };
typedef struct { float charge_duration_ms; int charge_volt_lim_h, charge_volt_lim_l; } touch_sensor_sample_config_t;
typedef struct { float meas_interval_us; uint32_t sample_cfg_num; touch_sensor_sample_config_t *sample_cfg; } touch_sensor_config_t;
#define TOUCH_SENSOR_V1_DEFAULT_SAMPLE_CONFIG(duration_ms, low, high) {duration_ms, high, low}
#define TOUCH_SENSOR_DEFAULT_BASIC_CONFIG(count, samples) {320, count, samples}
typedef struct { uint32_t abs_active_thresh[1]; int charge_speed, init_charge_volt, group; } touch_channel_config_t;
typedef struct { uint32_t prev_output, curr_input; } touch_sw_filter_data_t;
typedef uint32_t (*touch_sw_filter_t)(touch_channel_handle_t channel, const touch_sw_filter_data_t *data, void *context);
typedef struct { uint32_t interval_ms; touch_sw_filter_t data_filter_fn; } touch_sensor_filter_config_t;
esp_err_t touch_sensor_new_controller(const touch_sensor_config_t *config, touch_sensor_handle_t *made);
esp_err_t touch_sensor_new_channel(touch_sensor_handle_t sensor, int id, const touch_channel_config_t *config, touch_channel_handle_t *made);
esp_err_t touch_sensor_config_filter(touch_sensor_handle_t sensor, const touch_sensor_filter_config_t *config);
esp_err_t touch_sensor_enable(touch_sensor_handle_t sensor), touch_sensor_start_continuous_scanning(touch_sensor_handle_t sensor);
esp_err_t touch_channel_read_data(touch_channel_handle_t channel, touch_chan_data_type_t type, uint32_t *data);

typedef struct I2cBus *i2c_master_bus_handle_t;
typedef struct I2cDevice *i2c_master_dev_handle_t;
enum { I2C_NUM_0, I2C_CLK_SRC_DEFAULT, I2C_ADDR_BIT_LEN_7 };
typedef struct { int i2c_port, sda_io_num, scl_io_num, clk_source; uint8_t glitch_ignore_cnt; struct { bool enable_internal_pullup; } flags; } i2c_master_bus_config_t;
typedef struct { int dev_addr_length; uint16_t device_address; uint32_t scl_speed_hz; } i2c_device_config_t;
esp_err_t i2c_new_master_bus(const i2c_master_bus_config_t *config, i2c_master_bus_handle_t *made);
esp_err_t i2c_master_bus_add_device(i2c_master_bus_handle_t bus, const i2c_device_config_t *config, i2c_master_dev_handle_t *made);
esp_err_t i2c_master_transmit(i2c_master_dev_handle_t chip, const uint8_t *out, size_t out_size, int timeout_ms);
esp_err_t i2c_master_transmit_receive(i2c_master_dev_handle_t chip, const uint8_t *out, size_t out_size, uint8_t *in, size_t in_size, int timeout_ms);

typedef void *adc_oneshot_unit_handle_t;
enum { ADC_UNIT_1, ADC_ATTEN_DB_12 = 3, ADC_CHANNEL_6 = 6, ADC_BITWIDTH_12 = 12 };
typedef struct { int unit_id; } adc_oneshot_unit_init_cfg_t;
typedef struct { int atten, bitwidth; } adc_oneshot_chan_cfg_t;
esp_err_t adc_oneshot_new_unit(const adc_oneshot_unit_init_cfg_t *config, adc_oneshot_unit_handle_t *unit);
esp_err_t adc_oneshot_config_channel(adc_oneshot_unit_handle_t unit, int channel, const adc_oneshot_chan_cfg_t *config);
esp_err_t adc_oneshot_read(adc_oneshot_unit_handle_t unit, int channel, int *counts);
