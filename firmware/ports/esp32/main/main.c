#include "board.h"
#include "driver/gpio.h"
#include "driver/uart.h"
#include "esp_task_wdt.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "nvs_flash.h"

#define STOP_PIN GPIO_NUM_21
/* A button here stops the gloves too. Held through a reset it starts the ROM loader, so it cannot be the only one. */
#define BOOT_PIN GPIO_NUM_0
#define GO_PIN GPIO_NUM_4
#define WATCHDOG_MS 100

static Device device;
static nvs_handle_t store;
static uint8_t stored[STORED_BYTES];

static void load(void) {
    if (nvs_flash_init() != ESP_OK) {
        ESP_ERROR_CHECK(nvs_flash_erase());
        ESP_ERROR_CHECK(nvs_flash_init());
    }
    ESP_ERROR_CHECK(nvs_open("fipple", NVS_READWRITE, &store));
    nvs_get_blob(store, "stored", stored, &(size_t){sizeof stored});
}

static void save(void) {
    device.must_store = false;
    stored_write(&device.stored, stored);
    if (nvs_set_blob(store, "stored", stored, sizeof stored) == ESP_OK) nvs_commit(store);
}

static void start_uart(void) {
    const uart_config_t line = {
        .baud_rate = 115200,
        .data_bits = UART_DATA_8_BITS,
        .parity = UART_PARITY_DISABLE,
        .stop_bits = UART_STOP_BITS_1,
        .flow_ctrl = UART_HW_FLOWCTRL_DISABLE,
        .source_clk = UART_SCLK_DEFAULT,
    };
    ESP_ERROR_CHECK(uart_driver_install(UART_NUM_0, 1024, 1024, 0, NULL, 0));
    ESP_ERROR_CHECK(uart_param_config(UART_NUM_0, &line));
    ESP_ERROR_CHECK(uart_set_rx_timeout(UART_NUM_0, 2));
}

static void exchange_bytes(void) {
    uint8_t bytes[sizeof device.outbox.bytes];
    int count = uart_read_bytes(UART_NUM_0, bytes, sizeof bytes, 0);
    for (int i = 0; i < count; i++) device_receive(&device, bytes[i], clock_now_us());
    for (count = 0; outbox_take(&device.outbox, bytes + count); count++) continue;
    if (count) uart_write_bytes(UART_NUM_0, bytes, count);
}

static Buttons read_buttons(void) {
    return (Buttons){!gpio_get_level(STOP_PIN) || !gpio_get_level(BOOT_PIN), !gpio_get_level(GO_PIN)};
}

void app_main(void) {
    const gpio_config_t buttons = {
        .pin_bit_mask = 1ULL << STOP_PIN | 1ULL << BOOT_PIN | 1ULL << GO_PIN,
        .mode = GPIO_MODE_INPUT,
        .pull_up_en = GPIO_PULLUP_ENABLE,
    };
    ESP_ERROR_CHECK(gpio_config(&buttons));
    load();
    start_uart();
    if (ROLE == FLUTE)
        sensors_start();
    else
        servos_start();
    const esp_task_wdt_config_t watchdog = {.timeout_ms = WATCHDOG_MS, .trigger_panic = true};
    ESP_ERROR_CHECK(esp_task_wdt_reconfigure(&watchdog));
    ESP_ERROR_CHECK(esp_task_wdt_add(NULL));
    device_init(&device, ROLE, stored, clock_now_us());
    for (;;) {
        if (ROLE == FLUTE) sensors_poll(&device);
        exchange_bytes();
        device_tick(&device, read_buttons(), clock_now_us());
        if (ROLE != FLUTE) servos_follow(&device);
        if (device.must_store) save();
        esp_task_wdt_reset();
        vTaskDelay(1);
    }
}
