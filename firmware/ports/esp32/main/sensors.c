/* The flute's holes and its breath: a BMP180 if one answers at start-up, or else an MPXV7002 on GPIO 34. */
#include "bmp180.h"
#include "board.h"
#include "bytes.h"
#include "driver/i2c.h"
#include "driver/touch_pad.h"
#include "esp_adc/adc_oneshot.h"
#include "hal/touch_sensor_ll.h"

#define SDA_PIN 22
#define SCL_PIN 23
#define I2C_PATIENCE pdMS_TO_TICKS(5)
/* Half a millisecond a pad at 8 MHz, then 0.2 ms asleep at 150 kHz: all six about 300 times a second. */
#define TOUCH_CYCLES 4096
#define TOUCH_SLEEP_CYCLES 32
#define ANALOGUE_ROUNDS 8
/* 1 V for each kilopascal, halved by a divider, and about 3.1 V in 4096 counts. */
#define PASCALS(counts) ((counts) * 6200 / 4096)

static const touch_pad_t PADS[HOLES] = {
    TOUCH_PAD_NUM9, TOUCH_PAD_NUM8, TOUCH_PAD_NUM7, TOUCH_PAD_NUM6, TOUCH_PAD_NUM5, TOUCH_PAD_NUM4,
};
static Bmp180 barometer;
static bool has_barometer;
static adc_oneshot_unit_handle_t adc;
static uint32_t scan_due_us;

static bool i2c_read(uint8_t reg, uint8_t *bytes, uint8_t count) {
    return i2c_master_write_read_device(I2C_NUM_0, BMP180_ADDRESS, &reg, 1, bytes, count, I2C_PATIENCE) == ESP_OK;
}

static bool i2c_write(uint8_t reg, uint8_t value) {
    return i2c_master_write_to_device(I2C_NUM_0, BMP180_ADDRESS, (uint8_t[]){reg, value}, 2, I2C_PATIENCE) == ESP_OK;
}

static void start_breath(void) {
    const i2c_config_t bus = {
        .mode = I2C_MODE_MASTER,
        .sda_io_num = SDA_PIN,
        .scl_io_num = SCL_PIN,
        .sda_pullup_en = true,
        .scl_pullup_en = true,
        .master.clk_speed = 100000,
    };
    ESP_ERROR_CHECK(i2c_param_config(I2C_NUM_0, &bus));
    ESP_ERROR_CHECK(i2c_driver_install(I2C_NUM_0, I2C_MODE_MASTER, 0, 0, 0));
    has_barometer = bmp180_init(&barometer, (I2c){i2c_read, i2c_write}, clock_now_us());
    const adc_oneshot_chan_cfg_t channel = {.atten = ADC_ATTEN_DB_12, .bitwidth = ADC_BITWIDTH_12};
    ESP_ERROR_CHECK(adc_oneshot_new_unit(&(adc_oneshot_unit_init_cfg_t){.unit_id = ADC_UNIT_1}, &adc));
    ESP_ERROR_CHECK(adc_oneshot_config_channel(adc, ADC_CHANNEL_6, &channel));
}

void sensors_start(void) {
    ESP_ERROR_CHECK(touch_pad_init());
    ESP_ERROR_CHECK(touch_pad_set_fsm_mode(TOUCH_FSM_MODE_TIMER));
    ESP_ERROR_CHECK(touch_pad_set_measurement_clock_cycles(TOUCH_CYCLES));
    ESP_ERROR_CHECK(touch_pad_set_measurement_interval(TOUCH_SLEEP_CYCLES));
    for (int hole = 0; hole < HOLES; hole++) ESP_ERROR_CHECK(touch_pad_config(PADS[hole], 0));
    start_breath();
    scan_due_us = clock_now_us();
}

static int32_t analogue_pa(void) {
    int32_t sum = 0;
    for (int round = 0, counts = 0; round < ANALOGUE_ROUNDS; round++) {
        adc_oneshot_read(adc, ADC_CHANNEL_6, &counts);
        sum += counts;
    }
    return PASCALS(sum) / ANALOGUE_ROUNDS;
}

void sensors_poll(Device *device) {
    if (has_barometer) bmp180_poll(&barometer, clock_now_us());
    if (!reached(clock_now_us(), scan_due_us)) return;
    scan_due_us += SCAN_EVERY_US;
    uint16_t touch[HOLES];
    for (int hole = 0; hole < HOLES; hole++) {
        /* touch_pad_read() would wait for a gap between measurements, and there is hardly one. */
        const uint32_t swings = touch_ll_read_raw_data(PADS[hole]);
        /* A finger slows the pad's swings, and the core wants a reading that grows. */
        touch[hole] = swings ? 60000 / swings : UINT16_MAX;
    }
    const int32_t pressure_pa = has_barometer ? barometer.pressure_pa : analogue_pa();
    device_sense(device, touch, has_barometer && !pressure_pa ? NULL : &pressure_pa, clock_now_us());
}
