/* The flute's scan, and the pins of its breath sensor: I2C for a barometer, and GPIO 34 for an MPXV7002. */
#include "board.h"
#include "bytes.h"
#include "driver/i2c_master.h"
#include "esp_adc/adc_oneshot.h"

#define SDA_PIN GPIO_NUM_22
#define SCL_PIN GPIO_NUM_23
#define I2C_PATIENCE_MS 10
#define ANALOGUE_ROUNDS 8
/* About 3.1 V in 4096 counts, behind a divider that halves the sensor's output. */
#define MILLIVOLTS(counts) ((counts) * 6200 / 4096)

static Breath breath;
static i2c_master_dev_handle_t chips[BAROMETER_ADDRESSES];
static adc_oneshot_unit_handle_t adc;
static uint32_t scan_due_us;

static i2c_master_dev_handle_t chip_at(uint8_t address) { return chips[address - FIRST_BAROMETER_ADDRESS]; }

static bool i2c_read(uint8_t address, uint8_t reg, uint8_t *bytes, uint8_t count) {
    return i2c_master_transmit_receive(chip_at(address), &reg, 1, bytes, count, I2C_PATIENCE_MS) == ESP_OK;
}

static bool i2c_write(uint8_t address, uint8_t reg, uint8_t value) {
    return i2c_master_transmit(chip_at(address), (uint8_t[]){reg, value}, 2, I2C_PATIENCE_MS) == ESP_OK;
}

static void start_i2c(void) {
    const i2c_master_bus_config_t wires = {
        .i2c_port = I2C_NUM_0,
        .sda_io_num = SDA_PIN,
        .scl_io_num = SCL_PIN,
        .clk_source = I2C_CLK_SRC_DEFAULT,
        .glitch_ignore_cnt = 7,
        .flags.enable_internal_pullup = true,
    };
    i2c_master_bus_handle_t bus;
    ESP_ERROR_CHECK(i2c_new_master_bus(&wires, &bus));
    for (int n = 0; n < BAROMETER_ADDRESSES; n++) {
        const i2c_device_config_t chip = {
            .dev_addr_length = I2C_ADDR_BIT_LEN_7,
            .device_address = FIRST_BAROMETER_ADDRESS + n,
            .scl_speed_hz = 100000,
        };
        ESP_ERROR_CHECK(i2c_master_bus_add_device(bus, &chip, &chips[n]));
    }
}

static void start_adc(void) {
    const adc_oneshot_chan_cfg_t channel = {.atten = ADC_ATTEN_DB_12, .bitwidth = ADC_BITWIDTH_12};
    ESP_ERROR_CHECK(adc_oneshot_new_unit(&(adc_oneshot_unit_init_cfg_t){.unit_id = ADC_UNIT_1}, &adc));
    ESP_ERROR_CHECK(adc_oneshot_config_channel(adc, ADC_CHANNEL_6, &channel));
}

static int16_t analogue_mv(void) {
    int32_t sum = 0;
    for (int round = 0, counts = 0; round < ANALOGUE_ROUNDS; round++) {
        adc_oneshot_read(adc, ADC_CHANNEL_6, &counts);
        sum += counts;
    }
    return MILLIVOLTS(sum) / ANALOGUE_ROUNDS;
}

void sensors_start(void) {
    pads_start();
    start_i2c();
    start_adc();
    scan_due_us = clock_now_us();
    breath_init(&breath, (I2c){i2c_read, i2c_write}, analogue_mv, scan_due_us);
}

void sensors_poll(Device *device) {
    breath_poll(&breath, clock_now_us());
    const uint32_t now_us = clock_now_us();
    if (!reached(now_us, scan_due_us)) return;
    scan_due_us += SCAN_EVERY_US;
    uint16_t touch[HOLES];
    pads_read(touch);
    device_sense(device, touch, breath_scan(&breath, now_us), now_us);
}
